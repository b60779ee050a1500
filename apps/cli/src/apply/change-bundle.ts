import type { ChangedBundle } from "@airfield/domain";
import { type Command, InvalidArgumentError, Option } from "commander";
import { readManifest } from "../clusters/apply.ts";
import { type Previewing, sendPreviewed, withDigestHint, withPreview } from "../clusters/previews.ts";
import {
  confirm,
  connectToOrg,
  leaf,
  type OrgConnection,
  print,
  RefusedInput,
  repeated,
  warn,
  withResourceVersion,
  withWait,
  withYes,
} from "../frame/index.ts";
import { waitOf } from "../sets/standings.ts";
import { describeBundle } from "./read-bundles.ts";
import { awaitBundle, withBundleWait } from "./waiting.ts";

interface BundleFlags extends Previewing {
  file?: string[];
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

function describeDryRun({ name, consequences }: ChangedBundle): string {
  return [`Bundle ${name} would be saved.`, ...consequences].join("\n  ");
}

function toConfirm(preview: ChangedBundle): string | undefined {
  return preview.consequences.length > 0 ? describeDryRun(preview) : undefined;
}

async function change(command: Command, send: (connection: OrgConnection) => Promise<ChangedBundle>): Promise<void> {
  const wait = await waitOf(command);
  const connection = await connectToOrg(command);
  const changed = await send(connection);
  warn(...changed.warnings);
  if (command.opts<{ dryRun?: boolean }>().dryRun)
    return print(command, changed, () => withDigestHint(describeDryRun(changed), changed));
  const bundle = await awaitBundle(connection, changed, wait);
  const gone = bundle.deleting && bundle.clusters.length === 0;
  await print(command, { ...changed, ...bundle }, () =>
    gone ? `Deleted bundle ${bundle.name}.` : describeBundle(bundle),
  );
}

function create(name: string, flags: BundleFlags, command: Command): Promise<void> {
  const { file = [], cluster, selector, dryRun, previewDigest } = flags;
  if (cluster === undefined && selector === undefined) {
    throw new RefusedInput("Say where it goes: --cluster NAME, or --selector key=value.");
  }
  return change(command, async ({ api, org }) => {
    const manifest = await readManifest(file);
    return api.bundles.create.mutate({ org, name, cluster, selector, manifest, dryRun, previewDigest });
  });
}

function update(
  name: string,
  { file, cluster, selector, resourceVersion }: BundleFlags,
  command: Command,
): Promise<void> {
  return change(command, async ({ api, org }) => {
    const request = { org, name, cluster, selector, resourceVersion, manifest: file && (await readManifest(file)) };
    return sendPreviewed(command, (previewing) => api.bundles.update.mutate({ ...request, ...previewing }), toConfirm);
  });
}

function remove(name: string, _flags: object, command: Command): Promise<void> {
  return change(command, async ({ api, org }) => {
    await confirm(command, `Delete bundle ${name}, and the objects it made in every cluster?`);
    return api.bundles.delete.mutate({ org, name });
  });
}

function withContent(command: Command, fileNeeded: boolean): Command {
  const file = new Option("-f, --file <file>", "Kubernetes objects in YAML or JSON; - is stdin").argParser(repeated);
  return withPreview(withBundleWait(command))
    .addOption(file.makeOptionMandatory(fileNeeded))
    .addOption(new Option("--cluster <name>", "apply it to this cluster").argParser(once).conflicts("selector"))
    .option("-l, --selector <key=value,...>", "apply it to every cluster with these labels", labels);
}

export function addBundleChanges(parent: Command): void {
  const creation = leaf(parent, "create <name>", "Create a bundle", [
    "airfield bundle create cni -f cni.yaml --cluster shop --wait",
    "airfield bundle create policies -f policies.yaml --selector env=production",
  ]);
  withContent(creation, true).action(create);
  const replacement = leaf(parent, "update <name>", "Change a bundle's content or target, and become its author", [
    "airfield bundle update cni -f cni.yaml --wait",
    "airfield bundle update cni --selector team=web",
  ]);
  withResourceVersion(withContent(replacement, false)).action(update);
  const deletion = leaf(parent, "delete <name>", "Delete a bundle and the objects it made", [
    "airfield bundle delete cni --yes --wait",
  ]);
  withYes(withWait(deletion, "its objects are gone")).action(remove);
}
