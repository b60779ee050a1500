import { bootstrapManifests } from "@airfield/controlplane";
import { openTenant } from "../../tenant/open.ts";
import type { Vault } from "../../tenant/vault.ts";
import type { ClusterContext } from "../context.ts";

const timeoutMs = 1500;

/**
 * A new API server answers for a second or two before it is ready, and idles for half of that. Roles written then let
 * its owner in without a further wait. A failure costs only that head start: `grantAccess` has the last word.
 */
export async function grantAccessEarly(ctx: ClusterContext, vault: Vault): Promise<void> {
  const { services, cluster } = ctx;
  await ctx.effect("apply the access roles", async () => {
    const tenant = await openTenant(services, cluster, { vault, timeoutMs });
    try {
      for (const object of bootstrapManifests()) await tenant.apply(object, { force: true });
    } catch (error) {
      ctx.log.debug({ error }, "the access roles have to wait until the API server is ready");
    } finally {
      await tenant.close();
    }
  });
}
