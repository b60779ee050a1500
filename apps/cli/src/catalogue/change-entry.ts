import type { CataloguePolicy, ChangedCatalogueEntry } from "@airfield/domain";
import { type Command, Option } from "commander";
import { contentFrom, contentTimeoutMs, withContentFlags, withReplace } from "../apply/content-flags.ts";
import { describeDryRun, showDryRun } from "../apply/previews.ts";
import { type Previewing, sendPreviewed, withPreview } from "../clusters/previews.ts";
import {
  type Connection,
  confirm,
  connect,
  leaf,
  print,
  progress,
  RefusedInput,
  warn,
  wholeNumber,
  withResourceVersion,
  withYes,
} from "../frame/index.ts";
import { waitOf, withHealthyWait } from "../sets/standings.ts";
import { describeEntry } from "./read-entries.ts";
import { awaitEntry } from "./waiting.ts";

interface EntryFlags extends Previewing {
  title?: string;
  description?: string;
  policy?: CataloguePolicy;
  cni?: boolean;
  replace?: string[];
  removeFromClusters?: boolean;
  resourceVersion?: string;
}

type Send = (
  entries: Connection["api"]["admin"]["catalogue"],
  previewing: Previewing,
) => Promise<ChangedCatalogueEntry>;

function outcomeOf({ name }: ChangedCatalogueEntry): string {
  return `Entry ${name} would be saved.`;
}

/** Whatever reaches customers' clusters is worth a question. */
async function change(command: Command, send: Send): Promise<void> {
  const wait = await waitOf(command);
  const connection = await connect(contentTimeoutMs);
  const changed = await sendPreviewed(
    command,
    (previewing) => send(connection.api.admin.catalogue, previewing),
    (preview) => (preview.consequences.length > 0 ? describeDryRun(outcomeOf(preview), preview) : undefined),
  );
  warn(...changed.warnings);
  if (command.opts<Previewing>().dryRun) return showDryRun(command, outcomeOf(changed), changed);
  for (const consequence of changed.consequences) progress(consequence);
  const entry = await awaitEntry(connection, changed, wait);
  await print(command, { ...changed, ...entry }, () => describeEntry(entry));
}

async function create(name: string, { title, description, policy, cni }: EntryFlags, command: Command): Promise<void> {
  const content = await contentFrom(command);
  if ((content.manifest ?? content.chart) === undefined) {
    throw new RefusedInput("Say what it holds: --chart PATH|URL, or --file FILE.");
  }
  const request = { name, title, description, policy, cni, ...content };
  await change(command, (entries, previewing) => entries.create.mutate({ ...request, ...previewing }));
}

async function update(name: string, flags: EntryFlags, command: Command): Promise<void> {
  const { title, description, policy, replace, removeFromClusters, resourceVersion } = flags;
  const edits = { title, description, policy, replace, ...(await contentFrom(command)) };
  if (Object.values(edits).every((edit) => edit === undefined)) {
    throw new RefusedInput("There is nothing to change. `airfield admin catalogue update --help` lists the settings.");
  }
  const request = { name, ...edits, removeFromClusters, resourceVersion };
  await change(command, (entries, previewing) => entries.update.mutate({ ...request, ...previewing }));
}

function rollBack(name: string, revision: number | undefined, flags: EntryFlags, command: Command): Promise<void> {
  const request = { name, revision, replace: flags.replace, resourceVersion: flags.resourceVersion };
  return change(command, (entries, previewing) => entries.rollback.mutate({ ...request, ...previewing }));
}

async function remove(name: string, _flags: object, command: Command): Promise<void> {
  const { api } = await connect();
  await confirm(command, `Delete entry ${name}, and its revisions?`);
  await print(command, await api.admin.catalogue.delete.mutate({ name }), () => `Deleted entry ${name}.`);
}

function withChangeFlags(command: Command): Command {
  return withPreview(withHealthyWait(command, "it is applied in every running cluster", "its objects are healthy"));
}

function withEntryFlags(command: Command): Command {
  const policy = new Option(
    "--policy <policy>",
    "a new cluster gets a default unless it declines; none declines one enforced",
  );
  return withChangeFlags(withContentFlags(command))
    .option("--title <text>", "its name in the portal")
    .option("--description <text>", "one line for customers")
    .addOption(policy.choices(["optional", "default", "enforced"]));
}

export function addEntryChanges(parent: Command): void {
  const creation = leaf(parent, "create <name>", "Add an entry, from a Helm chart or manifests", [
    "airfield admin catalogue create agent --chart ./agent --namespace monitoring --policy enforced",
    "airfield admin catalogue create router --cni -f router.yaml",
  ]);
  withEntryFlags(creation).option("--cni", "it is a CNI, which clusters choose with --cni").action(create);
  const replacement = leaf(parent, "update <name>", "Change an entry, in every cluster that has it", [
    "airfield admin catalogue update flannel --policy default --wait",
    "airfield admin catalogue update cilium --version 1.20.0 --dry-run",
    "airfield admin catalogue update cilium --chart cilium-1.19.6.tgz",
  ]);
  withResourceVersion(withReplace(withEntryFlags(replacement)))
    .option("--remove-from-clusters", "confirm that clusters lose what is no longer enforced")
    .action(update);
  const rollback = leaf(parent, "rollback <name>", "Bring back an earlier revision's content, as a new revision", [
    "airfield admin catalogue rollback cilium --wait",
  ]).argument("[revision]", "by default, the one before the newest", wholeNumber);
  withResourceVersion(withReplace(withChangeFlags(rollback))).action(rollBack);
  const deletion = leaf(parent, "delete <name>", "Delete an entry that no cluster uses", [
    "airfield admin catalogue delete calico --yes",
  ]);
  withYes(deletion).action(remove);
}
