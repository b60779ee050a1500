import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promtool, removeFolder, scratchFolder } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";

const folder = join(import.meta.dirname, "../monitoring");
const read = (name) => readFileSync(join(folder, name), "utf8");
const alerts = parse(read("alerts.yaml")).groups.flatMap(({ rules }) => rules);

it("passes promtool's tests of the alerts", { timeout: 300_000 }, async () => {
  const { passed, output } = await promtool(["test", "rules", join(folder, "alerts.test.yaml")]);
  expect(passed, output).toBe(true);
});

it.each(alerts)("$alert has a runbook entry, and a test in which it fires", ({ alert, annotations }) => {
  expect(annotations.runbook).toBe(`docs/guides/monitoring.md#${alert.toLowerCase()}`);
  expect(read("../../docs/guides/monitoring.md")).toContain(`\n### ${alert}\n`);
  const checks = parse(read("alerts.test.yaml")).tests.flatMap((test) => test.alert_rule_test ?? []);
  expect(checks.filter(({ exp_alerts }) => exp_alerts).map(({ alertname }) => alertname)).toContain(alert);
});

it("has only valid PromQL on the dashboard", async () => {
  const rules = JSON.parse(read("dashboard.json"))
    .panels.flatMap(({ targets }) => targets)
    .map(({ expr }, index) => ({ record: `query${index}`, expr: expr.replaceAll("$__rate_interval", "5m") }));
  const scratch = scratchFolder("dashboard");
  onTestFinished(() => removeFolder(scratch));
  writeFileSync(join(scratch, "rules.json"), JSON.stringify({ groups: [{ name: "dashboard", rules }] }));
  const { output } = await promtool(["check", "rules", join(scratch, "rules.json")]);
  expect(output).toContain(`SUCCESS: ${rules.length} rules found`);
});
