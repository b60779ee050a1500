import type { ListedRevocation, RevocationFilter } from "@airfield/db";
import {
  isStopped,
  mapPage,
  type Page,
  type PageInput,
  type RevocationView,
  revocationStepName,
  revocationView,
  type StepStatus,
  toView,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize } from "../identity/index.ts";
import { statusIsStale } from "./staleness.ts";

type Query = PageInput & Pick<RevocationFilter, "state" | "cluster">;

function awaited({ kind, cluster: { status } }: ListedRevocation, stale: boolean): string {
  if (stale) return "No worker is running.";
  if (kind === "joinToken") {
    return isStopped(status)
      ? "The cluster will refuse and remove it when it runs again."
      : "Waiting for the cluster to remove and forget it.";
  }
  const own = status.steps.find(({ name }) => name === revocationStepName);
  const inState = (wanted: string): StepStatus | undefined => status.steps.find(({ state }) => state === wanted);
  return own?.message || (inState("blocked") ?? inState("running"))?.message || "Waiting for a worker.";
}

async function list(call: Call, filter: RevocationFilter, page: PageInput): Promise<Page<RevocationView>> {
  const found = await call.store.revocations.list(filter, page);
  const stale = found.items.some(({ inForceAt }) => inForceAt === null) && (await statusIsStale(call));
  return mapPage(found, (each) =>
    toView(revocationView, {
      ...each,
      org: each.cluster.organization.slug,
      cluster: each.cluster.name,
      state: each.inForceAt ? "inForce" : "pending",
      message: each.inForceAt ? "" : awaited(each, stale),
    }),
  );
}

export async function listRevocations(call: Call, input: Query & { org: string }): Promise<Page<RevocationView>> {
  const { organization } = await authorize(call, input.org, "viewer");
  return list(call, { organizationId: organization.id, state: input.state, cluster: input.cluster }, input);
}

/** Of the caller's own access, also in organisations that they have left. */
export function listOwnRevocations(call: Call, input: Query): Promise<Page<RevocationView>> {
  return list(call, { holderId: call.actor.id, state: input.state, cluster: input.cluster }, input);
}

/** Adds what is pending to the answer of a change: the organisation's, or without one the caller's own. */
export async function reportPending<Answer extends object>(
  call: Call,
  org: string | undefined,
  change: () => Promise<Answer>,
): Promise<Answer & { pendingRevocations: RevocationView[] }> {
  // Before the change, which may end the caller's own rights.
  const scope = org
    ? { organizationId: (await authorize(call, org, "viewer")).organization.id }
    : { holderId: call.actor.id };
  const answer = await change();
  const { items } = await list(call, { ...scope, state: "pending" }, { limit: 100 });
  return { ...answer, pendingRevocations: items };
}
