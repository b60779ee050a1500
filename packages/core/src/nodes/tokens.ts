import type { JoinTokenKey, JoinTokenRecord } from "@airfield/db";
import {
  addSeconds,
  type JoinTokenView,
  joinTokenMemorySeconds,
  joinTokenView,
  orNotFound,
  type Page,
  toView,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, clusterAction, findCluster } from "../clusters/find.ts";

function stateOf({ revokedAt, withdrawnAt, expiresAt }: JoinTokenRecord, now: Date): JoinTokenView["state"] {
  if (revokedAt === null) return expiresAt <= now ? "expired" : "active";
  const forgotten = (end: Date | null): boolean => end !== null && addSeconds(end, joinTokenMemorySeconds) <= now;
  return forgotten(withdrawnAt) || forgotten(expiresAt) ? "revoked" : "revoking";
}

export function tokenViewOf(token: JoinTokenRecord, now: Date): JoinTokenView {
  return toView(joinTokenView, { ...token, state: stateOf(token, now) });
}

export async function readTokenView(call: Call, key: JoinTokenKey): Promise<JoinTokenView> {
  const token = orNotFound(await call.store.joinTokens.find(key), "join token", key.id);
  return tokenViewOf(token, call.clock.now());
}

export async function listJoinTokens(call: Call, ref: ClusterRef): Promise<Page<JoinTokenView>> {
  const { id } = await findCluster(call, ref, "member");
  return {
    items: (await call.store.joinTokens.ofCluster(id)).map((token) => tokenViewOf(token, call.clock.now())),
    nextCursor: null,
  };
}

export async function revokeJoinToken(call: Call, input: ClusterRef & { id: string }): Promise<JoinTokenView> {
  const cluster = await findCluster(call, input, "member");
  const key = { clusterId: cluster.id, id: input.id };
  await call.store.transaction(async (tx) => {
    // A deny rule refuses it until the API servers have forgotten it.
    await tx.schedule.requeue(cluster.id);
    if ((await tx.joinTokens.revoke(key)) === 0) return;
    await tx.audit.record(call.actor, clusterAction(cluster, "cluster.revoke_join_token", { tokenId: key.id }));
  });
  const view = await readTokenView(call, key);
  // A sleeping cluster loses the token when it wakes.
  if (view.state !== "revoking" || cluster.asleepSince !== null) return view;
  await call.jobs.ask("withdrawJoinToken", key).catch((error: unknown) => {
    // The revocation stands in Postgres, and workers keep at it. The state tells the caller.
    call.log.warn({ error, clusterId: cluster.id }, "a revoked join token is still in its cluster");
  });
  return readTokenView(call, key);
}
