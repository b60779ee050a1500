import { type CoreServices, censusTaker } from "@airfield/core";
import { withDeadline } from "@airfield/domain";
import { answerScrape, renderPlatformMetrics, renderProcessMetrics } from "@airfield/metrics";

/** Within Prometheus' default timeout of 10 s. */
const censusDeadlineMs = 4000;

/** Serves /metrics of the web process: its own figures, and those of the whole platform. */
export function metricsHandler({ store, jobs, settings, log }: CoreServices): (request: Request) => Promise<Response> {
  const takeCensus = censusTaker(store);
  async function render(): Promise<string> {
    const [census, queues] = await Promise.all([
      withDeadline(takeCensus(), censusDeadlineMs, "Postgres").catch(
        (error: unknown) => void log.warn({ error }, "could not count for the metrics"),
      ),
      jobs.overview().catch(() => undefined),
    ]);
    return `${await renderPlatformMetrics({ census, queues })}\n${await renderProcessMetrics()}`;
  }
  return ({ headers }) =>
    answerScrape({ token: settings.AIRFIELD_METRICS_TOKEN, authorization: headers.get("authorization") }, render);
}
