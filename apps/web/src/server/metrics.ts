import type { CoreServices } from "@airfield/core";
import { phase, withDeadline } from "@airfield/domain";
import { probeDeadlineMs } from "./readiness.ts";

type Sample = [labels: string, value: number];

function family(name: string, type: "gauge" | "counter", help: string, samples: Sample[]): string {
  const lines = samples.map(([labels, value]) => `${name}${labels && `{${labels}}`} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}

function processFamilies(): string[] {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  return [
    family("process_cpu_seconds_total", "counter", "CPU time used.", [["", (user + system) / 1e6]]),
    family("process_resident_memory_bytes", "gauge", "Resident memory.", [["", rss]]),
    family("process_start_time_seconds", "gauge", "When the process started.", [["", performance.timeOrigin / 1000]]),
    family("nodejs_heap_size_used_bytes", "gauge", "JavaScript heap in use.", [["", heapUsed]]),
  ];
}

/** Prometheus text. Labels come from fixed lists only, so no tenant can add a series or be named in one. */
export async function metrics({ store, jobs }: CoreServices): Promise<Response> {
  // A store that is down shows as `airfield_dependency_up 0`, and its series are left out rather than read as zero.
  const [counts, queues] = await Promise.all([
    withDeadline(store.clusters.countByPhase(), probeDeadlineMs, "Postgres").catch(() => undefined),
    jobs.overview().catch(() => undefined),
  ]);
  const families = [
    family("airfield_dependency_up", "gauge", "Whether the dependency answers.", [
      ['dependency="postgres"', counts ? 1 : 0],
      ['dependency="valkey"', queues ? 1 : 0],
    ]),
    family(
      "airfield_clusters",
      "gauge",
      "Clusters by phase.",
      counts ? phase.options.map((name) => [`phase="${name}"`, counts[name] ?? 0]) : [],
    ),
    family(
      "airfield_queue_jobs",
      "gauge",
      "Jobs by queue and state.",
      (queues ?? []).flatMap(({ name, waiting, active }): Sample[] => [
        [`queue="${name}",state="waiting"`, waiting],
        [`queue="${name}",state="active"`, active],
      ]),
    ),
    family(
      "airfield_queue_workers",
      "gauge",
      "Workers listening on a queue.",
      (queues ?? []).map(({ name, workers }) => [`queue="${name}"`, workers.length]),
    ),
    ...processFamilies(),
  ];
  return new Response(families.join(""), { headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" } });
}
