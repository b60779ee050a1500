import { once } from "node:events";
import { type ClientHttp2Session, connect } from "node:http2";
import { Agent, type RequestOptions, request } from "node:https";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage, hostPort, newId } from "@airfield/domain";
import { readKubeconfig } from "../platform/tenant.ts";
import type { Tenant } from "./tenant.ts";

export type Caller = Pick<Tenant, "endpoint" | "authority" | "admin">;

export function callerOf(kubeconfig: string): Caller {
  const { server, ca, cert, key } = readKubeconfig(kubeconfig);
  const { hostname, port } = new URL(server);
  const endpoint = { host: hostname, port: Number(port || 443) };
  return { endpoint, authority: ca, admin: { certificate: cert, privateKey: key } };
}

export interface Answer {
  /** 0 when there was no answer. */
  status: number;
  body: string;
}

/**
 * Ends its connection after one answer, and reads on until the server has ended it too. Node's own close is a reset,
 * which a node's connection tracking can miss. The next connection from that port then goes to the same pod, even one
 * that has left its Service.
 */
class OneRequestAgent extends Agent {
  override keepSocketAlive(socket: Duplex): boolean {
    super.keepSocketAlive(socket);
    socket.end();
    return true;
  }
}

/** One request as the tenant's admin, by default over a new connection to its own port. */
export function ask(tenant: Caller, options: RequestOptions & { servername?: string }, body?: object): Promise<Answer> {
  const { endpoint, authority: ca, admin } = tenant;
  const agent = new OneRequestAgent({ keepAlive: true });
  const defaults = { ...endpoint, ca, cert: admin.certificate, key: admin.privateKey, agent, path: "/readyz" };
  return new Promise((resolve) => {
    const fail = (error: unknown): void => resolve({ status: 0, body: errorMessage(error) });
    const headers = { "content-type": "application/json" };
    request({ ...defaults, headers, signal: AbortSignal.timeout(30_000), ...options }, (response) => {
      const status = response.statusCode ?? 0;
      const answer = (chunks: Buffer[]): void => resolve({ status, body: Buffer.concat(chunks).toString() });
      response.toArray().then(answer, fail);
    })
      .on("error", fail)
      .end(body && JSON.stringify(body));
  });
}

type Send = (options: { method: string; path: string }, body?: object) => Promise<Answer>;

/** Like Kubernetes' own client: one HTTP/2 connection, and another try only when the server asks for one. */
function lastingClient({ endpoint, authority: ca, admin }: Caller): { send: Send; close: () => void } {
  const url = `https://${hostPort(endpoint.host, endpoint.port)}`;
  let session: ClientHttp2Session | undefined;
  const send: Send = async ({ method, path }, body) => {
    if (session === undefined || session.closed || session.destroyed) {
      session = connect(url, { ca, cert: admin.certificate, key: admin.privateKey }).on("error", () => {});
    }
    const stream = session.request({ ":method": method, ":path": path, "content-type": "application/json" });
    stream.end(body && JSON.stringify(body));
    try {
      const [headers] = await once(stream, "response", { signal: AbortSignal.timeout(30_000) });
      const answer = { status: headers[":status"], body: (await stream.toArray()).join("") };
      return answer.status === 429 && headers["retry-after"] ? await send({ method, path }, body) : answer;
    } catch (error) {
      // This is how a server that has said goodbye turns away a request that it has not looked at.
      if (errorMessage(error).includes("NGHTTP2_REFUSED_STREAM")) return send({ method, path }, body);
      return { status: 0, body: errorMessage(error) };
    }
  };
  return { send, close: () => session?.close() };
}

export interface TrafficReport {
  /** Objects written and read back, by each client. */
  rounds: number[];
  failures: (Answer & { client: string })[];
}

/** Writes and reads until the returned function is called: over a lasting connection, and over new ones with no retry. */
export function startTraffic(tenant: Caller): () => Promise<TrafficReport> {
  const path = "/api/v1/namespaces/kube-system/configmaps";
  const lasting = lastingClient(tenant);
  const clients: Record<string, Send> = { lasting: lasting.send, fresh: (options, body) => ask(tenant, options, body) };
  const failures: TrafficReport["failures"] = [];
  let running = true;

  const finished = Object.entries(clients).map(async ([client, send]) => {
    let rounds = 0;
    for (; running; rounds += 1) {
      const name = newId("m");
      const written = await send({ method: "POST", path }, { metadata: { name } });
      const read = await send({ method: "GET", path: `${path}/${name}` });
      if (written.status !== 201) failures.push({ client, ...written });
      if (read.status !== 200) failures.push({ client, ...read });
      await sleep(10);
    }
    return rounds;
  });
  return async () => {
    running = false;
    const rounds = await Promise.all(finished);
    lasting.close();
    return { rounds, failures };
  };
}
