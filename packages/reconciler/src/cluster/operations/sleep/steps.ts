import { chooseDatastore, createDatastoreUser } from "../../../controllers/datastores/index.ts";
import { measureStorage } from "../../../datastores/measure.ts";
import { done, type Step, waiting } from "../../../engine/step.ts";
import { type ClusterContext, found } from "../../context.ts";
import { claimedHostnames, reserveEndpoint } from "../../steps/address.ts";
import { issueCertificates } from "../../steps/certificates.ts";
import { createKeys } from "../../steps/keys.ts";
import { releaseHostnames } from "../../steps/served.ts";
import { stopControlPlane } from "../../steps/stop.ts";
import { finishRotation } from "../rotation.ts";
import { routeNewEndpoint, stopToSleep } from "./stop.ts";

type SleepStep = Step<ClusterContext>;

/** In place of an endpoint, which would cost a port. No client or node has ever used a former name. */
const chooseNames: SleepStep = {
  name: "chooseNames",
  title: "Choose its names",
  needs: [],
  async run(ctx) {
    const claimed = await claimedHostnames(ctx);
    const former = claimed.filter(({ retiresAt }) => retiresAt !== null && retiresAt <= ctx.now);
    await releaseHostnames(ctx, former);
    const hostnames = claimed.flatMap((record) => (former.includes(record) ? [] : [record.name])).sort();
    ctx.names = { hostnames, address: (await ctx.runtime.capacity()).address };
    return done;
  },
};

const issueWithoutEndpoint: SleepStep = { ...issueCertificates, needs: [chooseDatastore, chooseNames, createKeys] };

const releaseFormerNames: SleepStep = {
  name: "releaseFormerNames",
  title: "Release former hostnames",
  needs: [reserveEndpoint],
  async run(ctx) {
    const { expired } = found(ctx.address, "the address");
    await releaseHostnames(ctx, expired);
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
    run: async (ctx) =>
      ctx.certificateProblem ? done : finishRotation(ctx, found(ctx.cluster.rotation, "the rotation")),
  };
}

/** Whether it has an endpoint, or is to get one. A cluster that was created asleep has none. */
export function needsEndpoint({ cluster }: ClusterContext): boolean {
  return cluster.endpointWanted || cluster.port !== null || cluster.status.directEndpoint !== null;
}

function endpointSteps({ cluster }: ClusterContext): SleepStep[] {
  const { status, firstReadyAt } = cluster;
  if (status.directEndpoint === null && cluster.endpointWanted) return [reserveEndpoint, routeNewEndpoint];
  const justAwake = firstReadyAt !== null && !["Sleeping", "Suspended"].includes(status.phase);
  return [stopToSleep, reserveEndpoint, releaseFormerNames, ...(justAwake ? [measureData] : [])];
}

/** Everything but the processes, so that a wake has only those to start. Rotations of keys wait for the wake. */
export function whileAsleep(ctx: ClusterContext): SleepStep[] {
  const placed = needsEndpoint(ctx);
  const issue = placed ? issueCertificates : issueWithoutEndpoint;
  return [
    ...(placed ? endpointSteps(ctx) : [chooseNames]),
    chooseDatastore,
    createDatastoreUser,
    createKeys,
    issue,
    ...(ctx.cluster.rotation?.target === "certificates" ? [finishAfter(issue)] : []),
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
