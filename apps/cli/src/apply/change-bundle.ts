import type { ChangedBundle } from "@airfield/domain";
import { type Command, InvalidArgumentError, Option } from "commander";
import { type Previewing, sendPreviewed, withPreview } from "../clusters/previews.ts";
import {
  confirm,
  connectToOrg,
  leaf,
  type OrgConnection,
  print,
  RefusedInput,
  warn,
  wholeNumber,
  withResourceVersion,
  withWait,
} from "../frame/index.ts";
import { waitOf } from "../sets/standings.ts";
import { contentFrom, contentTimeoutMs, withContentFlags, withReplace } from "./content-flags.ts";
import { describeDryRun, showDryRun } from "./previews.ts";
import { describeBundle } from "./read-bundles.ts";
import { awaitBundle, withBundleWait } from "./waiting.ts";

interface BundleFlags extends Previewing {
  file?: string[];
  chart?: string;
  replace?: string[];
  deleteClaims?: boolean;
  cluster?: string;
  selector?: Record<string, string>;
  resourceVersion?: string;
}

function labels(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = new Map(Object.entries(earlier));
  for (const entry of text.split(",")) {
    const [, key, value] = /^([^=!\s]+)=([^=\s]*)$/.exec(entry.trim()) ?? [];
    if (key === undefined || value === undefined) throw new InvalidArgumentError("Write key=value,key=value.");
    if (pairs.has(key)) throw new InvalidArgumentError("A key is given twice.");
    pairs.set(key, value);
  }
  return Object.fromEntries(pairs);
}

function once(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("Give one cluster. For several, use --selector.");
  return value;
}

function outcomeOf({ name, deleting }: ChangedBundle): string {
  return `Bundle ${name} would be ${deleting ? "deleted" : "saved"}.`;
}

function toConfirm(preview: ChangedBundle): string | undefined {
  return preview.consequences.length > 0 ? describeDryRun(outcomeOf(preview), preview) : undefined;
}

async function change(command: Command, send: (connection: OrgConnection) => Promise<ChangedBundle>): Promise<void> {
  const wait = await waitOf(command);
  const connection = await connectToOrg(command, contentTimeoutMs);
  const changed = await send(connection);
  warn(...changed.warnings);
  if (command.opts<Previewing>().dryRun) return showDryRun(command, outcomeOf(changed), changed);
  const bundle = await awaitBundle(connection, changed, wait);
  const gone = bundle.deleting && bundle.clusters.length === 0;
  await print(command, { ...changed, ...bundle }, () =>
    gone ? `Deleted bundle ${bundle.name}.` : describeBundle(bundle),
  );
}

function create(name: string, flags: BundleFlags, command: Command): Promise<void> {
  const { file, chart, cluster, selector, replace, dryRun, previewDigest } = flags;
  if (file === undefined && chart === undefined) {
    throw new RefusedInput("Say what it holds: --file FILE, or --chart PATH|URL.");
  }
  if (cluster === undefined && selector === undefined) {
    throw new RefusedInput("Say where it goes: --cluster NAME, or --selector key=value.");
  }
  return change(command, async ({ api, org }) => {
    const content = await contentFrom(command);
    return api.bundles.create.mutate({ org, name, cluster, selector, ...content, replace, dryRun, previewDigest });
  });
}

function update(name: string, flags: BundleFlags, command: Command): Promise<void> {
  const { cluster, selector, replace, resourceVersion, dryRun, previewDigest } = flags;
  return change(command, async ({ api, org }) => {
    const request = { org, name, cluster, selector, ...(await contentFrom(command)), replace, resourceVersion };
    const send = (previewing: Previewing): Promise<ChangedBundle> =>
      api.bundles.update.mutate({ ...request, ...previewing });
    // A dry run asks every cluster, and only a new target is worth a question.
    const moves = cluster !== undefined || selector !== undefined;
    return moves ? sendPreviewed(command, send, toConfirm) : send({ dryRun, previewDigest });
  });
}

function rollBack(name: string, revision: number | undefined, flags: BundleFlags, command: Command): Promise<void> {
  const { replace, resourceVersion, dryRun, previewDigest } = flags;
  return change(command, ({ api, org }) =>
    api.bundles.rollback.mutate({ org, name, revision, replace, resourceVersion, dryRun, previewDigest }),
  );
}

function remove(name: string, { deleteClaims, dryRun, previewDigest }: BundleFlags, command: Command): Promise<void> {
  return change(command, async ({ api, org }) => {
    const claims = deleteClaims ? ", with its volume claims and their data" : "";
    if (!dryRun) await confirm(command, `Delete bundle ${name}, and the objects it made in every cluster${claims}?`);
    return api.bundles.delete.mutate({ org, name, deleteClaims, dryRun, previewDigest });
  });
}

function withRevisionFlags(command: Command): Command {
  return withReplace(withPreview(withBundleWait(command)));
}

function withContentAndTarget(command: Command): Command {
  return withRevisionFlags(withContentFlags(command))
    .addOption(new Option("--cluster <name>", "apply it to this cluster").argParser(once).conflicts("selector"))
    .option("-l, --selector <key=value,...>", "apply it to every cluster with these labels", labels);
}

export function addBundleChanges(parent: Command): void {
  const creation = leaf(parent, "create <name>", "Create a bundle from manifests or a Helm chart", [
    "airfield bundle create cni -f cni.yaml --cluster shop --wait",
    "airfield bundle create web --chart ./web --values values.yaml --namespace web --selector env=production",
    "airfield bundle create cache --chart oci://registry.example.test/charts/cache --version 1.2.3 --cluster shop",
  ]);
  withContentAndTarget(creation).action(create);
  const replacement = leaf(parent, "update <name>", "Change a bundle's content or target, and become its author", [
    "airfield bundle update cni -f cni.yaml --dry-run",
    "airfield bundle update cache --version 1.3.0 --wait",
    "airfield bundle update cni --selector team=web",
  ]);
  withResourceVersion(withContentAndTarget(replacement)).action(update);
  const rollback = leaf(parent, "rollback <name>", "Bring back an earlier revision's content, as a new revision", [
    "airfield bundle rollback cni --wait",
    "airfield bundle rollback cni 3 --dry-run",
  ]).argument("[revision]", "by default, the one before the newest", wholeNumber);
  withResourceVersion(withRevisionFlags(rollback)).action(rollBack);
  const deletion = leaf(parent, "delete <name>", "Delete a bundle and the objects it made", [
    "airfield bundle delete cni --yes --wait",
    "airfield bundle delete database --delete-claims --dry-run",
  ]);
  withPreview(withWait(deletion, "its objects are gone"))
    .option("--delete-claims", "also delete its volume claims and volumes, and so their data")
    .action(remove);
}
