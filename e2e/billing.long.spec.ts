import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { runChecked, toolBinary } from "@airfield/local";
import { startReceiver } from "@airfield/testkit/billing";
import { airfieldJson, airfield as run } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";
import { slow } from "./support/portal.ts";

test.use({ homeSettings: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.0/8", AIRFIELD_USAGE_REPORT_INTERVAL: "2s" } });

/** Usage is shown by the month, so one that ends in mid-test would take the cluster's line with it. */
async function waitOutMonthEnd(): Promise<void> {
  const { timeout } = test.info();
  const now = new Date();
  const leftMs = Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1) - now.getTime();
  if (leftMs > timeout) return;
  test.setTimeout(timeout + leftMs);
  await sleep(leftMs);
}

test("an operator sells a cluster: plan, hook, usage, suspension, new prices, an outage", async ({
  operator: page,
  home,
}) => {
  const airfield = async (line) => {
    const { code, stdout, stderr } = await home.cli([...line.split(" "), "--org", "acme", "-o", "json"]);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  const submit = (name) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  test.slow();
  await waitOutMonthEnd();
  const receiver = await startReceiver();
  try {
    await page.goto("/admin/plans");
    await page.getByRole("button", { name: "Create plan" }).click();
    await page.getByLabel("Name").fill("starter");
    await page.getByLabel("Clusters", { exact: true }).fill("1");
    await page.getByLabel("Price of a replica-hour").fill("a lot");
    await submit("Create plan");
    await expect(page.getByText("Write a price such as 0.05")).toBeVisible();
    await page.getByLabel("Price of a replica-hour").fill("36");
    await page.getByLabel("Start new organisations").check();
    await submit("Create plan");
    await expect(page.getByRole("row", { name: /starter.*36\.00 USD/ })).toBeVisible();

    await airfield("org create acme");
    receiver.secret = (await airfield(`hook create --url ${receiver.url}`)).secret;
    const { id } = await airfield("cluster create shop --wait");
    expect(await home.cli(["cluster", "create", "more", "--org", "acme"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("quota"),
    });
    await expect.poll(() => [...receiver.events.values()].map(({ type }) => type)).toContain("usage.reported");

    await page.goto("/orgs/acme/hooks");
    await page.getByRole("button", { name: "Send test" }).click();
    await expect(page.getByRole("row", { name: /hook\.test.*Delivered/ })).toBeVisible();

    await page.goto("/admin/organizations");
    await page.getByRole("button", { name: "Actions for acme" }).click();
    await page.getByRole("menuitem", { name: "Suspend" }).click();
    await page.getByLabel("Reason").fill("Invoice <b>7</b> is unpaid.");
    await page.getByLabel("Type acme to confirm").fill("acme");
    await submit("Suspend");
    await expect(page.getByRole("row", { name: /acme.*Suspended/ })).toBeVisible();

    const [{ clusterId, controlPlaneSeconds, costMicros }] = (await airfield("usage")).items;
    expect([clusterId, costMicros]).toEqual([id, controlPlaneSeconds * 10_000]);
    await page.goto("/orgs/acme/usage");
    await expect(page.getByText("acme is suspended: Invoice <b>7</b> is unpaid.")).toBeVisible();
    await expect(page.getByRole("row", { name: /shop/ })).toContainText(`$${(costMicros / 1e6).toFixed(2)}`);
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Export CSV" }).click();
    expect(readFileSync(await (await download).path(), "utf8")).toContain(`"${id}","shop",${controlPlaneSeconds},`);

    await airfield("admin org resume acme");
    await expect(page.getByText("acme is suspended")).toBeHidden();

    await expect.poll(async () => (await airfield("cluster get shop")).status.phase, slow).toBe("Ready");
    await airfield("admin plan update starter --replica-hour 72");
    // Its requests would fail while the portal is down.
    await page.goto("about:blank");
    await run(home, "down");
    const downAt = Date.now();
    await run(home, "up --detach");
    const told = () => [...receiver.events.values()].find(({ type }) => type === "cluster.outage_ended")?.data;
    await expect.poll(told, slow).toMatchObject({ clusterId: id });
    expect([Date.parse(told().from) <= downAt, Date.parse(told().to) > downAt]).toEqual([true, true]);

    const overdue = `INSERT INTO "StripeInvoice" (id, "organizationId", name, settled, "suspendAt")
      SELECT 'in_1', id, 'A-0042', false, now() + interval '7 days' FROM "Organization" WHERE slug = 'acme'`;
    const env = await airfieldJson(home, "service env postgres");
    await runChecked("add an overdue invoice", toolBinary("psql"), ["-c", overdue], { env });
    await page.goto("/orgs/acme/usage");
    await expect(page.getByText("Invoice A-0042 is overdue")).toBeVisible();
    await expect(page.getByRole("table", { name: "Outages" }).getByRole("row", { name: /shop/ })).toBeVisible();
    await expect(page.getByRole("table", { name: "Prices in this month" })).toContainText(/36\.00 USD.*72\.00 USD/);
    await airfield("cluster delete shop --yes --wait");
  } finally {
    await receiver.stop();
  }
});
