import type { Repositories } from "@airfield/db";
import {
  type CataloguePolicy,
  type ChangedCatalogueEntry,
  catalogueLimits,
  conflict,
  noCni,
  type Offer,
  refuseField,
} from "@airfield/domain";
import { authorOf } from "../apply/bundles.ts";
import { type ContentInput, Draft } from "../apply/draft.ts";
import { namedClusters } from "../apply/reach.ts";
import { earlierRevision } from "../apply/revisions.ts";
import { catalogueAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import { requireVersion } from "../resource-version.ts";
import { type ChangeInput, changeEntry, type EntryChange } from "./change.ts";
import { type Entry, entryNamed, entryVersion } from "./read.ts";

interface Edit extends ChangeInput {
  replace?: string[];
  resourceVersion?: string;
}

export interface EntryInput extends Edit, ContentInput {
  title?: string;
  description?: string;
  policy?: CataloguePolicy;
}

function hasContent({ manifest, chart, values, namespace }: ContentInput): boolean {
  return [manifest, chart, values, namespace].some((given) => given !== undefined);
}

/** Until its chart is fetched, what was shipped stands in for all that the operator leaves out. */
function overShipped({ bundle, shipped }: Entry, input: EntryInput): EntryInput {
  if (bundle || shipped === null || !hasContent(input) || input.manifest !== undefined) return input;
  const { url, version, namespace, values } = shipped;
  const chart = (input.chart?.url ?? input.chart?.archive) === undefined ? { url, version } : {};
  return {
    ...input,
    chart: { ...chart, ...input.chart },
    namespace: input.namespace ?? namespace,
    values: input.values ?? values,
  };
}

async function refuseSecondDefaultCni(tx: Repositories, { name, cni, policy }: Offer): Promise<void> {
  if (!cni || policy === "optional") return;
  const other = (await tx.catalogue.all()).find((each) => each.cni && each.policy !== "optional" && each.name !== name);
  if (other === undefined) return;
  const cause = `A cluster has one CNI, and new ones get ${other.name}.`;
  throw refuseField("policy", `${cause} Make that optional first.`, "conflict");
}

async function changeWithContent(
  call: Call,
  input: EntryInput,
  base: Entry | undefined,
  change: Pick<EntryChange, "verb" | "write">,
): Promise<ChangedCatalogueEntry> {
  const draft = new Draft(call, null);
  try {
    const { title, description, policy, manifest, chart, values, namespace, replace } = input;
    const source = await draft.over(base?.bundle?.source, input);
    const revision = source && { source, replace, authorName: authorOf(call.actor).authorName };
    const asked = [title, description, policy, manifest, chart?.archive, values, namespace, replace];
    return await changeEntry(call, input, { ...change, revision, asked, warnings: draft.warnings });
  } finally {
    await draft.discard();
  }
}

/** Content is laid over what was read before the lock, so that must still be the newest. */
async function unchangedSince(tx: Repositories, base: Entry, { resourceVersion }: Edit): Promise<Entry> {
  const entry = await entryNamed(tx, base.name);
  requireVersion(`Entry ${entry.name}`, entryVersion(entry), resourceVersion);
  if (entry.bundle?.revision === base.bundle?.revision) return entry;
  throw conflict(`Entry ${entry.name} changed during this update, so nothing was saved. Try again.`);
}

export function createCatalogueEntry(
  call: Call,
  input: EntryInput & { cni?: boolean },
): Promise<ChangedCatalogueEntry> {
  requireOperator(call);
  const { name, title = name, description = "", cni = false, policy = "optional" } = input;
  if (name === noCni) throw refuseField("name", `"${noCni}" is how a cluster declines a CNI. Choose another name.`);
  if ((input.manifest ?? input.chart) === undefined) throw refuseField("chart", "Give a chart, or a manifest.");
  async function write(tx: Repositories): Promise<void> {
    const entries = await tx.catalogue.all();
    if (entries.some((entry) => entry.name === name)) {
      throw refuseField("name", `Entry ${name} exists. Update it, or choose another name.`, "conflict");
    }
    if (entries.length >= catalogueLimits.entries) {
      throw conflict(`The catalogue has ${catalogueLimits.entries} entries, which is the limit. Delete some.`);
    }
    await refuseSecondDefaultCni(tx, { name, cni, policy });
    await tx.catalogue.insert({ name, title, description, cni, policy });
  }
  return changeWithContent(call, input, undefined, { verb: "create", write });
}

export async function updateCatalogueEntry(call: Call, input: EntryInput): Promise<ChangedCatalogueEntry> {
  requireOperator(call);
  const base = await entryNamed(call.store, input.name);
  async function write(tx: Repositories): Promise<void> {
    const entry = await unchangedSince(tx, base, input);
    const { name, title, description, policy = entry.policy, replace } = input;
    await refuseSecondDefaultCni(tx, { ...entry, policy });
    await tx.catalogue.update(name, { title, description, policy });
    if (replace && entry.bundle && !hasContent(input)) {
      // Confirmations add up, as a bundle's do.
      await tx.bundles.update(entry.bundle.id, { replace: [...new Set([...entry.bundle.replace, ...replace])] });
    }
    // Every new cluster needs it from now on, and the operator should be the first to learn that it cannot be had.
    if (policy !== "optional") await tx.catalogue.requestFetch([name]);
  }
  return changeWithContent(call, overShipped(base, input), base, { verb: "update", write });
}

export async function rollBackCatalogueEntry(
  call: Call,
  input: Edit & { revision?: number },
): Promise<ChangedCatalogueEntry> {
  requireOperator(call);
  const base = await entryNamed(call.store, input.name);
  if (base.bundle === undefined) throw refuseField("revision", `Entry ${base.name} has no revision yet.`);
  const { source, revision: rolledBackTo } = await earlierRevision(call.store, base.bundle, input.revision);
  const { replace } = input;
  return changeEntry(call, input, {
    verb: "rollback",
    revision: { source, replace, rolledBackTo, authorName: authorOf(call.actor).authorName },
    asked: [rolledBackTo, replace],
    write: async (tx) => void (await unchangedSince(tx, base, input)),
  });
}

/** Its bundle stays until its last objects have left the clusters that gave it up. */
export async function deleteCatalogueEntry(call: Call, { name }: { name: string }): Promise<{ deleted: true }> {
  requireOperator(call);
  await call.store.transaction(async (tx) => {
    await tx.catalogue.lock();
    const { bundleId, cni, policy } = await entryNamed(tx, name);
    const users = (await tx.catalogue.users(name)).map((user) => user.name);
    if (users.length > 0) {
      const remedy = policy === "enforced" && !cni ? "Make it optional first." : "Each has to turn it off first.";
      throw conflict(`Entry ${name} is used by ${namedClusters(users)}. ${remedy}`);
    }
    await tx.catalogue.remove(name);
    if (bundleId !== null) {
      await tx.bundles.update(bundleId, { deletedAt: call.clock.now() });
    }
    await tx.audit.record(call.actor, catalogueAction({ id: name, name }, "delete"));
  });
  return { deleted: true };
}
