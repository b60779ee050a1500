import { measureStorage } from "../billing/storage.ts";
import { chooseDatastore, createDatastoreUser } from "../datastores/index.ts";
import { done, type Step, waiting } from "../engine/step.ts";
import { claimedHostnames, reserveEndpoint } from "../provisioning/address.ts";
import { issueCertificates } from "../provisioning/certificates.ts";
import { createKeys } from "../provisioning/keys.ts";
import { found, type ProvisionPass } from "../provisioning/provision-pass.ts";
import { finishRotation } from "../provisioning/rotation.ts";
import { releaseHostnames } from "../provisioning/served.ts";
import { stopControlPlane } from "../provisioning/stop.ts";
import { routeNewEndpoint, stopToSleep } from "./stop.ts";

type SleepStep = Step<ProvisionPass>;

/** In place of an endpoint, which would cost a port. No client or node has ever used a former name. */
const chooseNames: SleepStep = {
  name: "chooseNames",
  title: "Choose its names",
  needs: [],
  async run(pass) {
    const claimed = await claimedHostnames(pass);
    const former = claimed.filter(({ retiresAt }) => retiresAt !== null && retiresAt <= pass.now);
    await releaseHostnames(pass, former);
    const hostnames = claimed.flatMap((record) => (former.includes(record) ? [] : [record.name])).sort();
    pass.names = { hostnames, address: (await pass.runtime.capacity()).address };
    return done;
  },
};

const issueWithoutEndpoint: SleepStep = { ...issueCertificates, needs: [chooseDatastore, chooseNames, createKeys] };

const releaseFormerNames: SleepStep = {
  name: "releaseFormerNames",
  title: "Release former hostnames",
  needs: [reserveEndpoint],
  async run(pass) {
    const { expired } = found(pass.address, "the address");
    await releaseHostnames(pass, expired);
    return expired.length === 0 ? done : waiting("Taking them out of the route.", 0);
  },
};

/** Its size cannot change while it sleeps, so it is measured this once. */
const measureData: SleepStep = {
  name: "measureData",
  title: "Measure its data",
  needs: [stopToSleep],
  async run({ services, cluster, log }) {
    await measureStorage(services, cluster).catch((error: unknown) => {
      log.warn({ error }, "storage could not be measured, so its last size stands");
    });
    return done;
  },
};

function finishAfter(issue: SleepStep): SleepStep {
  return {
    name: "rotate",
    title: "Rotate certificates",
    needs: [issue],
    run: async (pass) =>
      pass.certificateProblem ? done : finishRotation(pass, found(pass.cluster.rotation, "the rotation")),
  };
}

/** Whether it has an endpoint, or is to get one. A cluster that was created asleep has none. */
export function needsEndpoint({ cluster }: ProvisionPass): boolean {
  return cluster.endpointWanted || cluster.port !== null || cluster.status.directEndpoint !== null;
}

function endpointSteps({ cluster }: ProvisionPass): SleepStep[] {
  const { status, firstReadyAt } = cluster;
  if (status.directEndpoint === null && cluster.endpointWanted) return [reserveEndpoint, routeNewEndpoint];
  const justAwake = firstReadyAt !== null && !["Sleeping", "Suspended"].includes(status.phase);
  return [stopToSleep, reserveEndpoint, releaseFormerNames, ...(justAwake ? [measureData] : [])];
}

/** Everything but the processes, so that a wake has only those to start. Rotations of keys wait for the wake. */
export function whileAsleep(pass: ProvisionPass): SleepStep[] {
  const placed = needsEndpoint(pass);
  const issue = placed ? issueCertificates : issueWithoutEndpoint;
  return [
    ...(placed ? endpointSteps(pass) : [chooseNames]),
    chooseDatastore,
    createDatastoreUser,
    createKeys,
    issue,
    ...(pass.cluster.rotation?.target === "certificates" ? [finishAfter(issue)] : []),
  ];
}

/** A suspension gives no port to a cluster that was created asleep. */
export const whileSuspendedWithoutEndpoint: readonly SleepStep[] = [
  stopControlPlane,
  chooseDatastore,
  chooseNames,
  createKeys,
  issueWithoutEndpoint,
];
