import { execFile } from "node:child_process";
import { type Agent, Agent as HttpAgent, request as httpRequest } from "node:http";
import { Agent as HttpsAgent, request as httpsRequest } from "node:https";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext } from "node:tls";
import type { Probe, ProcessDeclaration } from "@airfield/local/supervisor";

const timeoutMs = 5000;
const eager = { periodMs: 50, restPerWork: 3, forMs: 30_000 };
const patientPeriodMs = 500;
const steady = { periodMs: 2000, failures: 3 };

// Made once: building a context costs more than the probe itself.
const unverifiedTls = { secureContext: createSecureContext({ ca: [] }), rejectUnauthorized: false };

interface ProbeOptions {
  signal: AbortSignal;
  /** Without one, each try makes a new connection. */
  agent?: Agent | undefined;
  /** Called for each HTTP answer that does not pass. */
  declined?: () => void;
  /** Called with the result of each try. */
  tried?: (passed: boolean) => void;
}

/** A handshake costs both sides several times what the request does. */
function keptConnection(probe: Probe): Agent | undefined {
  if (probe.kind === "http") return new HttpAgent({ keepAlive: true });
  return probe.kind === "https" ? new HttpsAgent({ keepAlive: true, maxCachedSessions: 0 }) : undefined;
}

function attempt(probe: Probe, settle: (passed: boolean) => void, { agent, declined }: ProbeOptions): () => void {
  const fail = (): void => settle(false);
  if (probe.kind === "exec") {
    const child = execFile(probe.command, probe.args, { env: probe.env }, (error) => settle(error === null));
    return () => child.kill("SIGKILL");
  }
  const { host, port } = probe;
  if (probe.kind === "tcp") {
    const socket = connect({ host, port }, () => settle(true)).on("error", fail);
    return () => socket.destroy();
  }
  const headers = probe.token === undefined ? {} : { authorization: `Bearer ${probe.token}` };
  const options = { host, port, path: probe.path, headers, agent: agent ?? false };
  const request =
    probe.kind === "http"
      ? httpRequest(options)
      : httpsRequest({ ...options, ...unverifiedTls, servername: probe.serverName });
  request.on("error", fail).on("response", (response) => {
    const status = response.statusCode ?? 0;
    const refused = status === 401 || status === 403;
    const passed = probe.anyStatus === true || (refused ? probe.refusalPasses === true : status >= 200 && status < 300);
    if (!passed) declined?.();
    response.on("error", fail).on("end", () => settle(passed));
    response.resume();
  });
  request.end();
  return () => request.destroy();
}

async function passes(probe: Probe, options: ProbeOptions): Promise<boolean> {
  const { signal } = options;
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const fail = (): void => resolve(false);
  const timer = setTimeout(fail, timeoutMs);
  signal.addEventListener("abort", fail);
  const cleanUp = attempt(probe, resolve, options);
  const passed = await promise;
  clearTimeout(timer);
  signal.removeEventListener("abort", fail);
  cleanUp();
  if (!signal.aborted) options.tried?.(passed);
  return passed && !signal.aborted;
}

/** Each wait here gives `false` once the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}

export async function untilPasses(probe: Probe, options: ProbeOptions): Promise<boolean> {
  const { signal } = options;
  const eagerUntil = performance.now() + eager.forMs;
  while (!signal.aborted) {
    const begun = performance.now();
    if (await passes(probe, options)) return true;
    const now = performance.now();
    // A slow answer means a busy machine, on which each probe takes CPU from the boot that it waits for.
    const eagerMs = Math.max(eager.periodMs, eager.restPerWork * (now - begun));
    await pause(now < eagerUntil ? Math.min(eagerMs, patientPeriodMs) : patientPeriodMs, signal);
  }
  return false;
}

export async function untilFails(
  { probe, periodMs, failures }: NonNullable<ProcessDeclaration["liveness"]>,
  options: ProbeOptions,
): Promise<boolean> {
  const { signal } = options;
  let failed = 0;
  while (failed < failures && (await pause(periodMs, signal))) {
    failed = (await passes(probe, options)) ? 0 : failed + 1;
  }
  return !signal.aborted;
}

/** Over one connection, if there is a liveness probe to find a process that accepts no new ones. */
export async function followReadiness(
  { readiness, laterReadiness, liveness }: ProcessDeclaration,
  now: { ready: boolean; wasReady: boolean },
  { changed, declined, tried }: { changed(ready: boolean): void; declined(): void; tried(passed: boolean): void },
  signal: AbortSignal,
): Promise<void> {
  if (readiness === undefined) return now.ready ? undefined : changed(true);
  const later = laterReadiness ?? readiness;
  let { ready } = now;
  let probe = now.wasReady ? later : readiness;
  const agent = liveness && later.kind === readiness.kind ? keptConnection(readiness) : undefined;
  const options = { signal, agent, tried };
  while (await (ready ? untilFails({ probe, ...steady }, options) : untilPasses(probe, { ...options, declined }))) {
    ready = !ready;
    probe = later;
    changed(ready);
  }
  options.agent?.destroy();
}
