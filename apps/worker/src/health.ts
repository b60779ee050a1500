import { createServer, type Server } from "node:http";
import { answerScrape, renderProcessMetrics } from "@airfield/metrics";
import type { ReconcilerServices } from "@airfield/reconciler";

/** /healthz says that the process lives; /readyz, that it reaches Postgres and Valkey too; /metrics, what it does. */
export function serveHealth({ store, jobs, settings }: ReconcilerServices, port: number, address: string): Server {
  async function statusOf(path: string | undefined): Promise<number> {
    if (path !== "/readyz") return path === "/healthz" ? 200 : 404;
    const checks = await Promise.allSettled([store.ping(), jobs.ping()]);
    return checks.every(({ status }) => status === "fulfilled") ? 200 : 503;
  }
  return createServer(async ({ url, headers: { authorization } }, response) => {
    const answer =
      url === "/metrics"
        ? await answerScrape({ token: settings.AIRFIELD_METRICS_TOKEN, authorization }, renderProcessMetrics)
        : new Response(null, { status: await statusOf(url) });
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  }).listen(port, address);
}
