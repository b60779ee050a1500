import { once } from "node:events";
import { stat } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import type { ClusterSpec } from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";

const dialMs = 1000;

/** The socket of the Konnectivity server that the operator runs for this cluster, if there is one. */
export async function konnectivitySocket(
  { settings }: ReconcilerServices,
  clusterId: string,
  spec: ClusterSpec,
): Promise<string | undefined> {
  const folder = settings.AIRFIELD_KONNECTIVITY_DIR;
  if (folder === undefined || !spec.addons.konnectivity.enabled) return undefined;
  const path = join(folder, `${clusterId}.sock`);
  return (await stat(path).catch(() => undefined))?.isSocket() ? path : undefined;
}

async function answers(path: string): Promise<boolean> {
  const socket = connect({ path });
  const connected = await once(socket, "connect", { signal: AbortSignal.timeout(dialMs) }).catch(() => undefined);
  socket.destroy();
  return connected !== undefined;
}

export async function tunnelProblem(
  services: ReconcilerServices,
  clusterId: string,
  spec: ClusterSpec,
): Promise<string | undefined> {
  const path = await konnectivitySocket(services, clusterId, spec);
  if (path === undefined) {
    return "No Konnectivity server runs for this cluster, so the API server still dials nodes directly. Ask the operator.";
  }
  if (await answers(path)) return undefined;
  return "The Konnectivity server does not answer, so logs, exec and webhooks fail. Ask the operator, or turn it off.";
}
