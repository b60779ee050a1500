import type { BundleFields, BundleRecord, OrganizationRecord } from "@airfield/db";
import {
  type Actor,
  type BundleSource,
  bundleLimits,
  type ChangedBundle,
  conflict,
  newId,
  quoted,
  refuseField,
  requireAdmission,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize } from "../identity/index.ts";
import { requireVersion } from "../resource-version.ts";
import { type BundleChange, type ChangeInput, type Context, changeBundle, named } from "./change.ts";
import { type ContentInput, Draft } from "./draft.ts";
import { replacementWarnings } from "./replacements.ts";
import { earlierRevision } from "./revisions.ts";
import { bundleVersion } from "./view.ts";

interface Edit extends ChangeInput {
  replace?: string[];
  resourceVersion?: string;
}

export interface BundleInput extends Edit, ContentInput {
  cluster?: string;
  selector?: Record<string, string>;
}

export function authorOf(actor: Actor): Pick<BundleFields, "authorId" | "authorName"> {
  return { authorId: actor.id, authorName: actor.kind === "apiKey" ? `apikey:${actor.name}` : actor.name };
}

async function targetOf(
  { tx, organization }: Context,
  { cluster, selector }: BundleInput,
): Promise<Pick<BundleFields, "clusterId" | "selector">> {
  if (cluster === undefined && selector !== undefined) {
    if (Object.keys(selector).length > 0) return { clusterId: null, selector };
    throw refuseField("selector", "This is empty. Give at least one label, such as env=production.");
  }
  if (cluster === undefined || selector !== undefined) {
    throw refuseField("cluster", "Give either one cluster, or a selector of labels.");
  }
  const found = await tx.clusters.findByName(organization.id, cluster);
  if (found === undefined) throw refuseField("cluster", `There is no cluster ${quoted(cluster)}.`);
  requireAdmission(await tx.clusters.lifeOf(found), "administer");
  return { clusterId: found.id, selector: null };
}

async function addRevision(
  { tx }: Context,
  { id, revision, authorName }: Pick<BundleRecord, "id" | "revision" | "authorName">,
  source: BundleSource,
  rolledBackTo: number | null = null,
): Promise<void> {
  await tx.bundleRevisions.add(id, { revision, source, authorName, rolledBackTo });
}

function editable(bundles: readonly BundleRecord[], { name, resourceVersion }: Edit): BundleRecord {
  const bundle = named(bundles, name);
  if (bundle.deletedAt !== null) throw conflict(`Bundle ${name} is being deleted. Create it again.`);
  requireVersion(`Bundle ${name}`, bundleVersion(bundle), resourceVersion);
  return bundle;
}

async function changeWithContent(
  call: Call,
  input: BundleInput,
  base: BundleSource | undefined,
  change: Pick<BundleChange, "verb" | "organization" | "write" | "warnings">,
): Promise<ChangedBundle> {
  const draft = new Draft(call, change.organization.id);
  try {
    const source = await draft.over(base, input);
    const asked = [input.manifest, input.chart?.archive, input.values, input.namespace, input.replace];
    const warnings = [...draft.warnings, ...(change.warnings ?? [])];
    return await changeBundle(call, input, { ...change, source, asked, warnings });
  } finally {
    await draft.discard();
  }
}

async function bundleToEdit(call: Call, input: Edit): Promise<[OrganizationRecord, BundleRecord]> {
  const { organization } = await authorize(call, input.org, "member");
  return [organization, editable(await call.store.bundles.ofOrganization(organization.id), input)];
}

export async function createBundle(call: Call, input: BundleInput): Promise<ChangedBundle> {
  const { organization } = await authorize(call, input.org, "member");
  const { name } = input;
  async function write(context: Context, source: BundleSource | undefined): Promise<void> {
    const { tx, existing } = context;
    if (!source?.contentId) throw refuseField("manifest", "Give a manifest, or a chart.");
    const earlier = existing.find((bundle) => bundle.name === name);
    if (earlier?.deletedAt === null) {
      throw refuseField("name", `Bundle ${name} exists. Update it, or choose another name.`, "conflict");
    }
    if (earlier === undefined && existing.length >= bundleLimits.perOrganization) {
      const cause = `There are ${bundleLimits.perOrganization} bundles already, which is the limit.`;
      throw conflict(`${cause} Delete or merge some.`);
    }
    const id = earlier?.id ?? newId("b");
    const choices = { replace: input.replace ?? [], deleteClaims: false, deletedAt: null };
    const fields = { ...(await targetOf(context, input)), ...authorOf(call.actor), ...choices };
    // One that is still being removed comes back, with the objects that it has left.
    if (earlier === undefined) await tx.bundles.insert({ ...fields, id, organizationId: organization.id, name });
    const revision = earlier ? await tx.bundles.update(id, fields) : 1;
    await addRevision(context, { id, revision, ...fields }, source);
  }
  return changeWithContent(call, input, undefined, { verb: "create", organization, write });
}

/** Whoever changes a bundle becomes its author, even with nothing else to change. */
export async function updateBundle(call: Call, input: BundleInput): Promise<ChangedBundle> {
  const [organization, base] = await bundleToEdit(call, input);
  async function write(context: Context, source: BundleSource | undefined): Promise<void> {
    const { id, contentRevision, replace } = editable(context.existing, input);
    // A manifest replaces all of the content. Anything else was laid over what was read before.
    if (source && input.manifest === undefined && (id !== base.id || contentRevision !== base.contentRevision)) {
      throw conflict(`Bundle ${input.name} changed during this update, so nothing was saved. Try again.`);
    }
    const target = input.cluster === undefined && input.selector === undefined ? {} : await targetOf(context, input);
    // Confirmations add up, since a stage waits for all of its objects.
    const confirmed = new Set([...(source ? [] : replace), ...(input.replace ?? [])]);
    const fields = { ...target, ...authorOf(call.actor), replace: [...confirmed] };
    const revision = await context.tx.bundles.update(id, fields);
    if (source) await addRevision(context, { id, revision, ...fields }, source);
  }
  const warnings = await replacementWarnings(call.store, base.id, input.replace);
  return changeWithContent(call, input, base.source, { verb: "update", organization, write, warnings });
}

/** Makes a new revision with an earlier one's content: by default the one before the newest. */
export async function rollBackBundle(call: Call, input: Edit & { revision?: number }): Promise<ChangedBundle> {
  const [organization, bundle] = await bundleToEdit(call, input);
  const chosen = await earlierRevision(call.store, bundle, input.revision);
  const write = async (context: Context, source = chosen.source): Promise<void> => {
    const { id } = editable(context.existing, { ...input, resourceVersion: bundleVersion(bundle) });
    const fields = { ...authorOf(call.actor), replace: input.replace ?? [] };
    const revision = await context.tx.bundles.update(id, fields);
    await addRevision(context, { id, revision, ...fields }, source, chosen.revision);
  };
  const asked = [chosen.revision, input.replace];
  const warnings = await replacementWarnings(call.store, bundle.id, input.replace);
  return changeBundle(call, input, { verb: "update", organization, source: chosen.source, asked, write, warnings });
}

/** The objects are removed with the caller's rights. The newest content stays until then, for its Helm hooks. */
export async function deleteBundle(
  call: Call,
  input: ChangeInput & { deleteClaims?: boolean },
): Promise<ChangedBundle> {
  const { organization } = await authorize(call, input.org, "member");
  const deleteClaims = input.deleteClaims ?? false;
  async function write({ tx, existing }: Context): Promise<void> {
    const { id, deletedAt } = named(existing, input.name);
    await tx.bundles.update(id, { ...authorOf(call.actor), deleteClaims, deletedAt: deletedAt ?? call.clock.now() });
  }
  return changeBundle(call, input, { verb: "delete", organization, asked: deleteClaims, write });
}
