// A cluster's whole life. `modeOf` says which list applies, domain's `admit` what may overlap, status.ts what users see.
import { isStopped, waitsFor } from "@airfield/domain";
import { graph } from "../engine/step.ts";
import type { ClusterStep } from "./context.ts";
import type { Facts } from "./facts.ts";
import type { Mode } from "./mode.ts";
import { keepRecoveryWindow } from "./operations/recovery/window.ts";
import { enforceRevocations, settleRevocations } from "./operations/revocation.ts";
import { advanceRotation, finishReissue, hasExpiredAuthority, replaceExpiredAuthority } from "./operations/rotation.ts";
import { measureData, releaseFormerNames, routeNewEndpoint, stopToSleep } from "./operations/sleep/steps.ts";
import { teardown } from "./operations/teardown.ts";
import { grantAccess } from "./steps/access.ts";
import { chooseNames, reserveEndpoint } from "./steps/address.ts";
import { issueCertificates, issueWithoutEndpoint } from "./steps/certificates.ts";
import { awaitBootSlot, startApiServer, startControllers } from "./steps/control-plane.ts";
import { createKeys } from "./steps/keys.ts";
import { chooseDatastore, createDatastoreUser } from "./steps/placement.ts";
import { verifyEndpoint } from "./steps/served.ts";
import { stopControlPlane } from "./steps/stop.ts";
import { fetchVersion } from "./steps/version.ts";

/** Creating, updating, upgrading, renewing, waking and resuming are all this one list. */
const running = graph<ClusterStep>(
  fetchVersion,
  chooseDatastore,
  reserveEndpoint,
  createKeys,
  issueCertificates,
  createDatastoreUser,
  awaitBootSlot,
  startApiServer,
  grantAccess,
  verifyEndpoint,
  startControllers,
);

function awake(facts: Facts): ClusterStep[] {
  const { cluster } = facts;
  const rotate = hasExpiredAuthority(facts) ? replaceExpiredAuthority : advanceRotation;
  return [
    ...running,
    ...(cluster.rotation && !waitsFor(cluster, "rotation") ? [rotate] : []),
    ...(cluster.window && !waitsFor(cluster, "recover") ? [keepRecoveryWindow] : []),
  ];
}

/** A cluster that was created asleep takes no port until it has to. */
function needsEndpoint({ cluster }: Facts): boolean {
  return cluster.endpointWanted || cluster.port !== null || cluster.status.directEndpoint !== null;
}

/** Everything but the processes, so that a wake has only those to start. Rotations of keys wait for the wake. */
function asleep(facts: Facts): ClusterStep[] {
  const { status, firstReadyAt, endpointWanted, rotation } = facts.cluster;
  const issue = needsEndpoint(facts) ? issueCertificates : issueWithoutEndpoint;
  const reissue = rotation?.target === "certificates" ? [finishReissue(issue)] : [];
  const rest = [chooseDatastore, createDatastoreUser, createKeys, issue, ...reissue];
  if (!needsEndpoint(facts)) return [chooseNames, ...rest];
  if (status.directEndpoint === null && endpointWanted) return [reserveEndpoint, routeNewEndpoint, ...rest];
  const justAwake = firstReadyAt !== null && !isStopped(status);
  return [stopToSleep, reserveEndpoint, releaseFormerNames, ...(justAwake ? [measureData] : []), ...rest];
}

/** Certificates go on being renewed, so that a long suspension ends with valid ones. */
function suspended(facts: Facts): ClusterStep[] {
  const stop = facts.cluster.status.directEndpoint === null ? stopControlPlane : stopToSleep;
  return facts.cluster.asleepSince === null || needsEndpoint(facts)
    ? [stop, chooseDatastore, reserveEndpoint, createKeys, issueCertificates]
    : [stopControlPlane, chooseDatastore, chooseNames, createKeys, issueWithoutEndpoint];
}

const stepsByMode: Record<Mode, (facts: Facts) => readonly ClusterStep[]> = {
  awake,
  asleep,
  suspended,
  // Left running it would crash for ever, beside an API server that no meter counts.
  abandoned: () => [stopControlPlane],
  // The phases of a restore or move follow each reconcile (operations/transfer/run.ts). Here they have it to themselves.
  empty: () => [],
  switching: () => [],
  deleting: () => teardown,
};

/** While processes are switched or torn down, revocations stay pending. */
function revoking(mode: Mode, { revocations: { pending } }: Facts, steps: readonly ClusterStep[]): ClusterStep[] {
  if (pending.length === 0 || mode === "switching" || mode === "deleting") return [];
  if (mode === "awake") return [enforceRevocations(pending)];
  return [settleRevocations(steps.find(({ name }) => name === stopControlPlane.name))];
}

export function workflow(mode: Mode, facts: Facts): readonly ClusterStep[] {
  const steps = stepsByMode[mode](facts);
  return graph(...steps, ...revoking(mode, facts, steps));
}
