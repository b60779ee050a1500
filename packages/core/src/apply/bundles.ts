import {
  type BundleFields,
  type BundleRecord,
  type OrganizationRecord,
  type Repositories,
  transactionOrDryRun,
} from "@airfield/db";
import {
  type Actor,
  bundleContext,
  bundleLimits,
  type ChangedBundle,
  conflict,
  type JsonObject,
  newId,
  notFound,
  orNotFound,
  quoted,
  refuseField,
  requireAdmission,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize, holdRights, lockForCreation } from "../identity/index.ts";
import { readAside } from "../reading/read-aside.ts";
import { confirmPreview, requireVersion } from "../resource-version.ts";
import { changeOfReach } from "./reach.ts";
import type { BundleRef } from "./read.ts";
import { bundleVersion, bundleViews } from "./view.ts";

export interface BundleInput extends BundleRef {
  manifest?: string;
  cluster?: string;
  selector?: Record<string, string>;
  resourceVersion?: string;
  dryRun?: boolean;
  previewDigest?: string;
}

interface Context {
  tx: Repositories;
  organization: OrganizationRecord;
  existing: BundleRecord[];
}

const pastTense = { create: "created", update: "updated", delete: "deleted" } as const;

function authorOf(actor: Actor): Pick<BundleFields, "authorId" | "authorName"> {
  return { authorId: actor.id, authorName: actor.kind === "apiKey" ? `apikey:${actor.name}` : actor.name };
}

function sealed(call: Call, id: string, objects: JsonObject[]): Pick<BundleFields, "sealedObjects" | "objectCount"> {
  return { sealedObjects: call.sealer.seal(JSON.stringify(objects), bundleContext(id)), objectCount: objects.length };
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

function findIn({ existing }: Context, name: string): BundleRecord {
  const bundle = existing.find((candidate) => candidate.name === name);
  return orNotFound(bundle, "bundle", name);
}

async function changeBundle(
  call: Call,
  input: BundleInput,
  verb: keyof typeof pastTense,
  change: (context: Context, objects: JsonObject[] | undefined) => Promise<void>,
): Promise<ChangedBundle> {
  const { organization } = await authorize(call, input.org, "member");
  const content = input.manifest === undefined ? undefined : await readAside(call, "readBundle", input.manifest);
  const view = await transactionOrDryRun(call.store, input.dryRun ?? false, async (tx) => {
    if (verb === "delete") await tx.organizations.lock(organization.id);
    else await lockForCreation(tx, organization);
    await holdRights(tx, call.actor, input.org, "member");
    await tx.bundles.hold(organization.id);
    const existing = await tx.bundles.ofOrganization(organization.id);
    await change({ tx, organization, existing }, content?.objects);

    const after = (await bundleViews(tx, organization.id)).find(({ name }) => name === input.name);
    if (after === undefined) throw notFound("bundle", input.name);
    const { id, name, revision, objects, cluster, selector } = after;
    const details = { revision, objects, cluster, selector };
    const target = { kind: "bundle", id, name };
    await tx.audit.record(call.actor, { organizationId: organization.id, action: `bundle.${verb}`, target, details });
    const { consequences, ...reach } = changeOfReach(name, existing, await tx.bundles.ofOrganization(organization.id));
    const message = [`${call.actor.name} ${pastTense[verb]} bundle ${name}.`, ...consequences].join(" ");
    const data = { bundleId: id, bundleName: name, revision, ...reach };
    await tx.events.append(organization.id, `bundle.${pastTense[verb]}`, message, data);
    return {
      ...after,
      ...reach,
      consequences,
      previewDigest: confirmPreview([name, revision, reach, input.manifest], input.previewDigest),
    };
  });
  const idle = verb !== "delete" && view.clusters.every(({ state }) => state === "removing");
  const notes = idle ? ["No cluster matches the bundle now, so nothing is applied."] : [];
  return { ...view, warnings: [...(content?.warnings ?? []), ...notes] };
}

export function createBundle(call: Call, input: BundleInput & { manifest: string }): Promise<ChangedBundle> {
  return changeBundle(call, input, "create", async (context, objects = []) => {
    const { tx, organization, existing } = context;
    const earlier = existing.find(({ name }) => name === input.name);
    if (earlier?.deletedAt === null) {
      throw refuseField("name", `Bundle ${input.name} exists. Update it, or choose another name.`, "conflict");
    }
    if (earlier === undefined && existing.length >= bundleLimits.perOrganization) {
      const cause = `There are ${bundleLimits.perOrganization} bundles already, which is the limit.`;
      throw conflict(`${cause} Delete or merge some.`);
    }
    const id = earlier?.id ?? newId("b");
    const target = await targetOf(context, input);
    const fields = { ...sealed(call, id, objects), ...target, ...authorOf(call.actor), deletedAt: null };
    // One that is still being removed comes back, with the objects that it has left.
    if (earlier) await tx.bundles.update(id, fields);
    else await tx.bundles.insert({ ...fields, id, organizationId: organization.id, name: input.name });
  });
}

/** Whoever changes a bundle becomes its author, even with nothing else to change. */
export function updateBundle(call: Call, input: BundleInput): Promise<ChangedBundle> {
  return changeBundle(call, input, "update", async (context, objects) => {
    const before = findIn(context, input.name);
    const { id, deletedAt } = before;
    if (deletedAt !== null) throw conflict(`Bundle ${input.name} is being deleted. Create it again.`);
    requireVersion(`Bundle ${input.name}`, bundleVersion(before), input.resourceVersion);
    const target = input.cluster === undefined && input.selector === undefined ? {} : await targetOf(context, input);
    await context.tx.bundles.update(id, {
      ...(objects && sealed(call, id, objects)),
      ...target,
      ...authorOf(call.actor),
    });
  });
}

/** The content goes at once. The objects are then removed from the clusters with the caller's rights. */
export function deleteBundle(call: Call, ref: BundleRef): Promise<ChangedBundle> {
  return changeBundle(call, ref, "delete", async (context) => {
    const { id, deletedAt } = findIn(context, ref.name);
    await context.tx.bundles.update(id, {
      sealedObjects: "",
      ...authorOf(call.actor),
      deletedAt: deletedAt ?? call.clock.now(),
    });
  });
}
