import { internalHostname } from "@airfield/domain";
import { servedFingerprint } from "@airfield/k8s";
import { done, type Step, type StepResult, waiting } from "../engine/step.ts";
import { reserveEndpoint } from "../provisioning/address.ts";
import { found, type ProvisionPass } from "../provisioning/provision-pass.ts";
import { applyStopped, stopControlPlane, stoppedBundle } from "../provisioning/stop.ts";
import { chooseWaker, withWaker } from "./waker-door.ts";

async function stopUnrouted(pass: ProvisionPass): Promise<StepResult> {
  const { id } = pass.cluster;
  const result = await stopControlPlane.run(pass);
  if (await pass.services.store.wakerPorts.find(id)) {
    await pass.commit("release the waker port", (tx) => tx.wakerPorts.release(id));
  }
  return result;
}

async function stopBehindWaker(pass: ProvisionPass, port: number, hostnames: string[]): Promise<StepResult> {
  const { id, spec } = pass.cluster;
  pass.waker = await chooseWaker(pass);
  if (pass.waker.door === undefined) {
    const result = await stopControlPlane.run(pass);
    return result.state === "done" ? waiting(pass.waker.message, 60_000) : result;
  }
  const route = { port, hostnames, allowedCidrs: spec.endpoint.allowedCidrs };
  const bundle = withWaker({ ...stoppedBundle(id, port), route }, pass.waker.door);
  return applyStopped(pass, bundle, await pass.runtime.observe(id));
}

/** For a cluster that has run. Like a suspension's, it needs no other step. */
export const stopToSleep: Step<ProvisionPass> = {
  ...stopControlPlane,
  run(pass) {
    const { spec, port, hostnames } = pass.cluster;
    if (!spec.sleep.wakeOnConnect) return stopUnrouted(pass);
    return stopBehindWaker(pass, port ?? 0, hostnames.map(({ name }) => name).sort());
  },
};

/** Until the router has loaded a route it answers with a certificate of its own, and kubectl does not try again. */
async function routerAnswersItself({ cluster, address }: ProvisionPass): Promise<boolean> {
  if (cluster.region.access !== "embedded") return false;
  const { capacity, port } = found(address, "the address");
  // The waker hangs up on this name.
  const door = { host: capacity.address, port, serverName: internalHostname(cluster.id) };
  return servedFingerprint(door).then(
    () => true,
    () => false,
  );
}

/** For a cluster that is given its endpoint while it sleeps. */
export const routeNewEndpoint: Step<ProvisionPass> = {
  ...stopControlPlane,
  needs: [reserveEndpoint],
  async run(pass) {
    if (!pass.cluster.spec.sleep.wakeOnConnect) return stopUnrouted(pass);
    const { port, hostnames } = found(pass.address, "the address");
    const result = await stopBehindWaker(pass, port, hostnames);
    if (result.state !== "done") return result;
    return (await routerAnswersItself(pass)) ? waiting("Waiting for the router.", 50) : done;
  },
};
