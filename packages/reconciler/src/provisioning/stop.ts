import type { Bundle } from "@airfield/domain";
import { done, type Step, waiting } from "../engine/step.ts";
import type { ProvisionPass } from "./provision-pass.ts";

function stoppedBundle(clusterId: string, port: number): Bundle {
  return { clusterId, files: [], processes: [], route: { port, hostnames: [], allowedCidrs: [] }, hash: "stopped" };
}

export const stopControlPlane: Step<ProvisionPass> = {
  name: "stopControlPlane",
  title: "Stop the control plane",
  // Nothing that is broken may keep it running.
  needs: [],
  async run(pass) {
    const { runtime } = pass;
    const { id, port } = pass.cluster;
    let observation = await runtime.observe(id);
    if (observation === undefined || port === null) return done;
    const bundle = stoppedBundle(id, port);
    if (observation.hash !== bundle.hash || observation.applyNeeded) {
      observation = await pass.effect("stop the control plane", (epoch) => runtime.apply(bundle, epoch));
    }
    return observation.settled ? done : waiting("Waiting for the processes to end.", 3000);
  },
};
