import { createHash } from "node:crypto";
import type { Repositories } from "@airfield/db";
import { addSeconds } from "@airfield/domain";
import type { ClusterContext } from "../context.ts";

/** The same inputs should need one reissue or restart. Several in a day are a loop. */
export const budgetLimit = 5;
const windowSeconds = 86_400;

export const budgetRemedy =
  "Airfield stopped repeating it. Change the cluster or rotate its certificates to try again.";

export interface Budget {
  used(): Promise<number>;
  spent(): Promise<boolean>;
  charge(tx: Repositories): Promise<void>;
}

export function budgetFor(ctx: ClusterContext, what: string, inputs: unknown): Budget {
  const digest = createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 16);
  const key = { clusterId: ctx.cluster.id, generation: ctx.cluster.generation, subject: `${what}/${digest}` };
  const used = (): Promise<number> =>
    ctx.services.store.disruptions.countSince(key, addSeconds(ctx.now, -windowSeconds));
  return {
    used,
    async spent() {
      if ((await used()) < budgetLimit) return false;
      ctx.log.warn({ org: ctx.cluster.organizationName, cluster: ctx.cluster.name, what }, "a budget is spent");
      return true;
    },
    charge: (tx) => tx.disruptions.record(key, ctx.now),
  };
}
