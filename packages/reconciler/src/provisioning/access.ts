import { bootstrapManifests } from "@airfield/controlplane";
import { errorMessage, internalHostname } from "@airfield/domain";
import { connectTenant } from "@airfield/k8s";
import { trustBundle } from "@airfield/pki";
import { interruptsPass } from "../engine/pass.ts";
import { done, type Step } from "../engine/step.ts";
import { startApiServer } from "./control-plane.ts";
import { soonOrBlocked } from "./patience.ts";
import { found, type ProvisionPass } from "./provision-pass.ts";

export const grantAccess: Step<ProvisionPass> = {
  name: "grantAccess",
  title: "Set up access roles",
  needs: [startApiServer],
  async run(pass) {
    const { cluster, vault } = pass;
    const { capacity, port } = found(pass.address, "the address");
    const tenant = connectTenant({
      ...capacity.internal,
      serverName: internalHostname(cluster.id),
      trustBundle: trustBundle(Object.fromEntries(vault.trusted("cluster-ca").entries())),
      client: vault.open("platform-admin"),
    });
    try {
      const drifted = await tenant.drifted(bootstrapManifests({ address: capacity.address, port }));
      if (drifted.length > 0) await pass.effect("apply the access roles", () => tenant.apply(drifted));
      return done;
    } catch (error) {
      if (interruptsPass(error)) throw error;
      const cause = `The access roles could not be applied: ${errorMessage(error)}`;
      return soonOrBlocked(pass, grantAccess.name, "ApplyFailed", cause, "Airfield keeps trying.");
    }
  },
};
