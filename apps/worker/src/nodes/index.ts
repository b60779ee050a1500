import type { RequestHandlers } from "@airfield/jobs";
import { followNodes, publishJoinToken, type ReconcilerServices, withdrawJoinToken } from "@airfield/reconciler";
import { type Repeating, repeat } from "../repeat.ts";

export interface NodeWork extends Repeating {
  requestHandlers: Pick<RequestHandlers, "publishJoinToken" | "withdrawJoinToken">;
}

const intervalMs = 2000;

export function startNodeWork(services: ReconcilerServices): NodeWork {
  const { store, log } = services;
  const followers = new Map<string, { stopping: AbortController; ended: Promise<void> }>();
  const withdrawals = new Map<string, Promise<void>>();

  async function followOnly(clusterIds: Set<string>): Promise<void> {
    for (const id of clusterIds) {
      if (followers.has(id)) continue;
      const stopping = new AbortController();
      followers.set(id, { stopping, ended: followNodes(services, id, stopping.signal) });
    }
    const surplus = [...followers].filter(([id]) => !clusterIds.has(id));
    for (const [id, { stopping }] of surplus) {
      followers.delete(id);
      stopping.abort();
    }
    await Promise.all(surplus.map(([, { ended }]) => ended));
  }

  /** One at a time in each cluster, so that one which does not answer holds up no other. */
  async function withdrawRevoked(): Promise<void> {
    const pending = await store.joinTokens.awaitingWithdrawal(new Date());
    for (const [clusterId, tokens] of Map.groupBy(pending, (token) => token.clusterId)) {
      if (withdrawals.has(clusterId) || !followers.has(clusterId)) continue;
      const work = async (): Promise<void> => {
        for (const token of tokens) await withdrawJoinToken(services, token);
      };
      const ended = work()
        .catch((error: unknown) => log.debug({ error, clusterId }, "could not withdraw a join token yet"))
        .finally(() => withdrawals.delete(clusterId));
      withdrawals.set(clusterId, ended);
    }
  }

  const task = repeat("follow nodes", intervalMs, log, async () => {
    await followOnly(new Set(await store.sleepers.serving()));
    await withdrawRevoked();
  });
  return {
    requestHandlers: {
      publishJoinToken: (key) => publishJoinToken(services, key).then(() => null),
      withdrawJoinToken: (key) => withdrawJoinToken(services, key).then(() => null),
    },
    async stop() {
      await task.stop();
      await Promise.all([followOnly(new Set()), ...withdrawals.values()]);
    },
  };
}
