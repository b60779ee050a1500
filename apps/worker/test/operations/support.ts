import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "@airfield/local";
import { promtool, removeFolder, scratchFolder } from "@airfield/testkit";
import { expect } from "vitest";
import { parse } from "yaml";

const alertsFile = join(projectRoot, "infra/monitoring/alerts.yaml");

/** Each series with its value. */
export function seriesOf(scrape: string): Record<string, number> {
  const samples = [...scrape.matchAll(/^([^#\n].*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
}

export function metricsInQueries(): string[] {
  const { panels } = JSON.parse(readFileSync(join(alertsFile, "../dashboard.json"), "utf8"));
  const queries = [...parse(readFileSync(alertsFile, "utf8")).groups[0].rules, ...panels.flatMap((one) => one.targets)];
  return [...new Set<string>(queries.flatMap(({ expr }) => expr.match(/\b(airfield|process|nodejs)_\w+/g)))];
}

/** Has Prometheus' engine evaluate the real rules as if this scrape stood for two hours. */
export async function expectAlerts(scrape: string, names: string[], now: Date): Promise<void> {
  const input = Object.entries(seriesOf(scrape))
    .filter(([series]) => series.startsWith("airfield_"))
    // promtool's clock starts at zero.
    .map(([series, value]) => [series, series.includes("_timestamp_") ? value - now.getTime() / 1000 : value] as const)
    .map(([series, value]) => ({ series, values: `${value.toFixed(3)}+0x120` }));
  const firing = {
    expr: 'group by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: "2h",
    exp_samples: names.map((name) => ({ labels: `{alertname="Airfield${name}"}`, value: 1 })),
  };
  const tests = [{ interval: "1m", input_series: input, promql_expr_test: [firing] }];
  const file = join(scratchFolder("alerts"), "test.json");
  writeFileSync(file, JSON.stringify({ rule_files: [alertsFile], tests }));
  const { passed, output } = await promtool(["test", "rules", file]).finally(() => removeFolder(join(file, "..")));
  expect(passed, output).toBe(true);
}
