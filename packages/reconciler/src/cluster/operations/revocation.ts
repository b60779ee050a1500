// Kubernetes authorises a watch or an exec only when it starts, and cannot end one client's connections. So a
// revocation takes a deny rule, which is reloaded, and then a cut: the API servers are replaced, as for any change.
import type { RevocationRecord } from "@airfield/db";
import { describeRevoked, type Observation, revocationStepName, waitsFor } from "@airfield/domain";
import { done, type StepResult, waiting } from "../../engine/step.ts";
import { everyServerRefuses } from "../../tenant/revocation-probe.ts";
import type { Vault } from "../../tenant/vault.ts";
import { type ClusterContext, type ClusterStep, step } from "../context.ts";
import { startApiServer } from "../steps/control-plane.ts";
import { createKeys } from "../steps/keys.ts";
import { soonOrBlocked } from "../steps/patience.ts";

const label = { name: revocationStepName, title: "End revoked access" };
/** Revocations that come closer together share a cut. It leaves most of a minute for the cut itself. */
const cutPauseMs = 20_000;
/** A server that is out of file watchers reloads once a minute. Its successor reads the rules as it starts. */
const reloadPatienceMs = 5000;
const replacing = "Replacing the API servers, to end the connections that are open.";
const notRefused = "Waiting for every API server to refuse new requests.";

async function markInForce(ctx: ClusterContext, revocations: readonly RevocationRecord[]): Promise<void> {
  await ctx.commit("mark revocations as in force", async (tx) => {
    await tx.revocations.markInForce({ id: { in: revocations.map(({ id }) => id) } });
    for (const { id: revocationId, kind, subject } of revocations) {
      const message = `The revocation of ${describeRevoked({ kind, subject })} is in force.`;
      const data = { revocationId, kind, subject };
      await tx.events.appendForCluster(ctx.cluster, "cluster.revocation_in_force", message, data);
    }
  });
}

async function enforce(
  ctx: ClusterContext,
  { servers, formerServers }: Observation,
  vault: Vault,
): Promise<StepResult> {
  const { services, cluster, now } = ctx;
  const { pending, cutAt } = ctx.facts.revocations;
  const { cut = [], uncut = [] } = Object.groupBy(pending, (each) => (each.cutAt ? "cut" : "uncut"));
  // The access ids of one revocation reach the rules together.
  const refused = (revocations: RevocationRecord[]): Promise<boolean> =>
    everyServerRefuses(
      services,
      cluster,
      { vault, servers },
      revocations.flatMap(({ accessIds }) => accessIds[0] ?? []),
    );

  // Another cut would start the replacement anew, and a stream of them would keep it from ever ending.
  if (cut.length > 0 && formerServers) return waiting(replacing, 3000);
  const seen = cut.length > 0 && (await refused(cut));
  if (seen) await markInForce(ctx, cut);
  const [oldest] = uncut;
  if (oldest === undefined) return seen ? done : soonOrBlocked(ctx, label.name, "NotRefused", notRefused);

  const waitedMs = now.getTime() - oldest.requestedAt.getTime();
  if (waitedMs < reloadPatienceMs && !(await refused(uncut))) return waiting(notRefused, Math.max(100, waitedMs / 2));
  const frozen = waitsFor(cluster, "wake");
  if (frozen) return waiting(`${frozen} Open connections end with it.`, 3000);
  const pauseMs = (cutAt?.getTime() ?? 0) + cutPauseMs - now.getTime();
  if (pauseMs > 0) return waiting("The API servers were just replaced. Open connections end with the next.", pauseMs);
  await ctx.commit("begin a cut", (tx) => tx.revocations.markCut({ id: { in: uncut.map(({ id }) => id) } }));
  return waiting(replacing, 0);
}

export function enforceRevocations(pending: readonly RevocationRecord[]): ClusterStep {
  return step({
    ...label,
    // An allow-list is part of the spec, whose generation is not in effect before this.
    ...(pending.some(({ kind }) => kind === "addresses") && { condition: "Ready" }),
    needs: { server: startApiServer, vault: createKeys },
    async run(ctx, { server, vault }) {
      return { ...(await enforce(ctx, server.observation, vault)), made: undefined };
    },
  });
}

/** Without processes nothing is connected, and the next ones start with the rules. */
export function settleRevocations(stop: ClusterStep | undefined): ClusterStep {
  return step({
    ...label,
    needs: stop ? { stop } : {},
    run: (ctx) => markInForce(ctx, ctx.facts.revocations.pending).then(() => done),
  });
}
