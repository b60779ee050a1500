import { Counter, collectDefaultMetrics, Histogram, Registry } from "prom-client";

const registry = new Registry();
const registers = [registry];
const buckets = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30];

const apiRequests = new Histogram({
  name: "airfield_api_request_duration_seconds",
  help: "Time until an API request's answer begins.",
  labelNames: ["kind", "status"],
  buckets,
  registers,
});

const jobs = new Histogram({
  name: "airfield_job_duration_seconds",
  help: "Time that a worker spent on a job.",
  labelNames: ["queue", "outcome"],
  buckets,
  registers,
});

const blockedSteps = new Counter({
  name: "airfield_steps_blocked_total",
  help: "Times that a step of a pass could not go on.",
  labelNames: ["step"],
  registers,
});

/** The method is the caller's to choose, so it is no label. */
export function recordApiRequest(method: string, status: number, seconds: number): void {
  apiRequests.observe({ kind: method === "GET" ? "read" : "write", status }, seconds);
}

export function recordJob(queue: string, outcome: "completed" | "failed", seconds: number): void {
  jobs.observe({ queue, outcome }, seconds);
}

export function recordBlockedStep(step: string): void {
  blockedSteps.inc({ step });
}

let collecting = false;

export function renderProcessMetrics(): Promise<string> {
  // From the first scrape only: watching the event loop wakes a process that would be idle.
  if (!collecting) collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  collecting = true;
  return registry.metrics();
}
