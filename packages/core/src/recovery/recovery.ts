import {
  conflict,
  durationHint,
  parseDuration,
  quoted,
  type RecoveryView,
  recoveryLimits,
  recoveryView,
  refuseField,
  toView,
} from "@airfield/domain";
import { closeWindow, openIfAutomatic, openWindow } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { type ClusterRef, changeCluster, clusterAction, findCluster } from "../clusters/find.ts";

const historyLength = 10;

export async function getRecovery(call: Call, ref: ClusterRef): Promise<RecoveryView> {
  const { id } = await findCluster(call, ref, "viewer");
  const diagnosis = await call.store.diagnoses.get(id);
  const window = (await call.store.recoveryWindows.active(id)) ?? null;
  const history = (await call.store.recoveryWindows.closed(id, historyLength)).filter((each) => each.id !== window?.id);
  return toView(recoveryView, { ...diagnosis, automatic: diagnosis.automaticRecovery, window, history });
}

function readSeconds(duration: string | undefined): number {
  if (duration === undefined) return recoveryLimits.defaultSeconds;
  const seconds = parseDuration(duration);
  if (seconds && seconds <= recoveryLimits.maxSeconds) return seconds;
  throw refuseField("duration", `${quoted(duration)} is not a duration from 1s to 1d. ${durationHint}`);
}

/** Asking again for the window that is open changes nothing. */
export async function openRecovery(
  call: Call,
  input: ClusterRef & { duration?: string; namespaces?: string[] },
): Promise<RecoveryView> {
  const { duration, namespaces = [] } = input;
  const purpose = "open a recovery window";
  await changeCluster(call, input, { role: "admin", intent: "recover", purpose }, async (tx, cluster) => {
    const seconds = readSeconds(duration);
    const active = cluster.window;
    if (active === null) {
      await openWindow(tx, call.actor, cluster, seconds, [...new Set(namespaces)].sort());
      return "changed";
    }
    if (active.state === "closing") throw conflict("The last window is still closing. Try again in a moment.");
    if (duration === undefined && namespaces.length === 0) return "unchanged";
    const cause = `A window is open already, until ${active.expiresAt.toISOString()}.`;
    throw conflict(`${cause} Close it to open one with other settings.`);
  });
  return getRecovery(call, input);
}

export async function closeRecovery(call: Call, ref: ClusterRef): Promise<RecoveryView> {
  await changeCluster(call, ref, { role: "admin", intent: "use" }, async (tx, cluster) => {
    const { window } = cluster;
    if (window === null || window.state === "closing") return "unchanged";
    await closeWindow(tx, window, "closed");
    await tx.audit.record(call.actor, clusterAction(cluster, "cluster.close_recovery", { windowId: window.id }));
    return "changed";
  });
  return getRecovery(call, ref);
}

export async function setAutomaticRecovery(
  call: Call,
  input: ClusterRef & { automatic: boolean },
): Promise<RecoveryView> {
  const { automatic } = input;
  await changeCluster(call, input, { role: "owner", intent: "use" }, async (tx, cluster) => {
    if ((await tx.diagnoses.get(cluster.id)).automaticRecovery === automatic) return "unchanged";
    await tx.diagnoses.update(cluster, { automaticRecovery: automatic });
    await tx.audit.record(call.actor, clusterAction(cluster, "cluster.set_automatic_recovery", { automatic }));
    await openIfAutomatic(tx, cluster);
    return "changed";
  });
  return getRecovery(call, input);
}
