import { get } from "node:https";
import { createInterface } from "node:readline";
import { callDeadlineMs, type EtcdIdentity } from "./client.ts";

const metric = "etcd_server_quota_backend_bytes ";

function quotaAt(endpoint: string, { caCertificate, client }: EtcdIdentity): Promise<number | undefined> {
  const tls = { ca: caCertificate, cert: client.certificate, key: client.privateKey };
  const options = { ...tls, agent: false, signal: AbortSignal.timeout(callDeadlineMs) };
  return new Promise((resolve) => {
    const request = get(`${endpoint}/metrics`, options, (response) => {
      const lines = createInterface(response).on("error", () => resolve(undefined));
      lines.on("line", (line) => line.startsWith(metric) && resolve(Number(line.slice(metric.length))));
      lines.on("close", () => resolve(undefined));
    });
    request.on("error", () => resolve(undefined));
  });
}

/** The smallest member's. Before 3.6 only the metrics tell it, and they may be served on another port. */
export async function readQuota(identity: EtcdIdentity): Promise<number | undefined> {
  const quotas = await Promise.all(identity.endpoints.map((endpoint) => quotaAt(endpoint, identity)));
  const known = quotas.filter((quota) => quota !== undefined).filter((quota) => quota > 0);
  return known.length === 0 ? undefined : Math.min(...known);
}
