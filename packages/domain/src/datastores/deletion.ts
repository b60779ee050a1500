import { z } from "zod";
import { type StepStatus, stepStatus } from "../cluster.ts";
import { parseDuration } from "../duration.ts";
import type { ClusterSpec } from "../spec/index.ts";
import type { TenantNames } from "./datastore.ts";
import { type Leftover, leftover } from "./orphan.ts";

export const deletionPolicy = z.enum(["wait", "orphan", "retain"]);
export type DeletionPolicy = z.infer<typeof deletionPolicy>;

export interface DeletionRules {
  policy: DeletionPolicy;
  /** Null when the deletion waits for as long as it takes. */
  orphanAfterSeconds: number | null;
}

export function deletionRules(
  { deletion }: ClusterSpec,
  platform: { AIRFIELD_DELETION_POLICY: DeletionPolicy; AIRFIELD_ORPHAN_AFTER: number },
): DeletionRules {
  const policy = deletion.policy ?? platform.AIRFIELD_DELETION_POLICY;
  const seconds = parseDuration(deletion.orphanAfter ?? "") ?? platform.AIRFIELD_ORPHAN_AFTER;
  return { policy, orphanAfterSeconds: policy === "wait" ? null : seconds };
}

export const teardownTitles = {
  unroute: "Remove the route",
  stopControlPlane: "Stop the control plane",
  takeFinalBackup: "Back up the data",
  revokeDatastoreUser: "Revoke the datastore user",
  purgeKeys: "Purge the data",
  verifyPurged: "Verify that nothing is left",
  destroySecrets: "Destroy the keys",
} as const;
export type TeardownStepName = keyof typeof teardownTitles;

export const pendingTeardown: StepStatus[] = Object.entries(teardownTitles).map(([name, title]) => ({
  name,
  title,
  state: "pending",
  message: "",
  startedAt: null,
  finishedAt: null,
}));

export function isStepDone(steps: readonly StepStatus[], name: string): boolean {
  return steps.some((step) => step.name === name && step.state === "done");
}

export interface PlacementFacts extends TenantNames {
  active: boolean;
  provisionedAt: Date | null;
  revokedAt: Date | null;
  datastore: { id: string; name: string };
}

/** Only a placement that the cluster ran on can hold data worth keeping. */
export function isRetained({ active, provisionedAt }: PlacementFacts, policy: DeletionPolicy): boolean {
  return policy === "retain" && active && provisionedAt !== null;
}

export function placementLeftovers(placement: PlacementFacts, policy: DeletionPolicy): Leftover[] {
  const datastore = { id: placement.datastore.id, name: placement.datastore.name };
  const access = placement.revokedAt === null ? (["user", "role"] as const) : [];
  return [
    ...access.map((kind) => ({ kind, name: placement[kind], datastore, region: null, retained: false })),
    { kind: "prefix", name: placement.prefix, datastore, region: null, retained: isRetained(placement, policy) },
  ];
}

/** Everything that is not known to be gone. */
export function leftoversOf(
  cluster: { id: string; region: { id: string; name: string }; status: { steps: readonly StepStatus[] } },
  placements: readonly PlacementFacts[],
  policy: DeletionPolicy,
): Leftover[] {
  const region = { id: cluster.region.id, name: cluster.region.name };
  const inRuntime = { name: cluster.id, datastore: null, region, retained: false };
  const left: Leftover[] = [];
  if (!isStepDone(cluster.status.steps, "unroute")) left.push({ kind: "route", ...inRuntime });
  if (!isStepDone(cluster.status.steps, "stopControlPlane")) left.push({ kind: "processes", ...inRuntime });
  return [...left, ...placements.flatMap((placement) => placementLeftovers(placement, policy))];
}

export const deletionAttempt = z.object({
  number: z.number().int(),
  step: z.string(),
  reason: z.string(),
  message: z.string(),
  at: z.iso.datetime(),
});
export type DeletionAttempt = z.infer<typeof deletionAttempt>;

export const deletionView = z.object({
  id: z.string().describe("The cluster's id"),
  name: z.string(),
  org: z.string(),
  datastore: z.object({ id: z.string(), name: z.string() }).nullable(),
  region: z.object({ id: z.string(), name: z.string() }),
  requestedAt: z.iso.datetime(),
  stuckSince: z.iso.datetime().nullable(),
  step: z.string().nullable().describe("The first step that is not done"),
  cause: z.string().nullable().describe("Why that step failed"),
  attempts: z.number().int(),
  nextAttemptAt: z.iso.datetime().nullable(),
  policy: deletionPolicy,
  orphansAt: z.iso.datetime().nullable().describe("When the policy force-orphans it"),
  steps: z.array(stepStatus),
  leftovers: z.array(leftover).describe("What a force-orphan would leave behind now"),
});
export type DeletionView = z.infer<typeof deletionView>;
