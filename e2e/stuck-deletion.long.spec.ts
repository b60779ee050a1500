import { runProgram, toolBinary } from "@airfield/local";
import { startEtcd, type TestHome } from "@airfield/testkit";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures.ts";

test.use({ homeSettings: { AIRFIELD_DELETION_STUCK_AFTER: "3s" } });

async function cli(home: TestHome, ...args: string[]) {
  const { code, stdout, stderr } = await home.cli([...args, "-o", "json"]);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

async function keysUnder(home: TestHome, prefix: string): Promise<number> {
  const env = await cli(home, "service", "env", "etcd");
  const { code, stdout, stderr } = await runProgram(toolBinary("etcdctl"), ["get", prefix, "--prefix", "--keys-only"], {
    env,
  });
  expect(code, stderr).toBe(0);
  return stdout.split("\n").filter(Boolean).length;
}

async function goTo(page: Page, label: string): Promise<void> {
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: label }).click();
  await expect(page.getByRole("heading", { level: 1, name: label })).toBeVisible();
}

test("an operator ends a stuck deletion, the name is used again, and the orphans are reaped", async ({
  operator: page,
  home,
}) => {
  const old = await cli(home, "cluster", "create", "shop", "--wait");
  const { prefix } = old.status.datastore;
  await page.goto("/admin");
  await expect(page.getByText("Nothing needs your attention.")).toBeVisible();

  await cli(home, "service", "stop", "etcd");
  await cli(home, "cluster", "delete", "shop", "--yes");
  await expect(page.getByText("Datastore local refused the connection.")).toBeVisible();
  await expect(page.getByText("1 deletion stuck")).toBeVisible({ timeout: 90_000 });

  await page.goto("/orgs/default/clusters/shop");
  // It counts as stuck while its API server still stops, which without etcd can take the whole grace of 30 s.
  await expect(page.getByRole("status").filter({ hasText: "The deletion is stuck" })).toContainText(
    "refused the connection",
    { timeout: 90_000 },
  );
  await page.getByRole("link", { name: "Open in the console" }).click();
  const row = page.getByRole("listitem", { name: "default/shop" });
  await expect(row).toContainText("Stuck");
  await expect(row).toContainText("Revoke the datastore user: Datastore local refused the connection.", {
    timeout: 90_000,
  });

  const { attempts } = await cli(home, "admin", "deletion", "get", old.id);
  await row.getByRole("button", { name: "Retry now" }).click();
  await expect(page.getByText("Trying shop again.")).toBeVisible();
  await row.getByRole("button", { name: /attempt/ }).click();
  await expect(page.getByRole("dialog").getByText(`${attempts + 1}. Revoke the datastore user`)).toBeVisible();
  await page.keyboard.press("Escape");

  await row.getByRole("button", { name: "Force-orphan" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("listitem")).toContainText(["etcd user", "etcd role", prefix]);
  await dialog.getByLabel("Reason").fill("The disk <b>failed</b>");
  await expect(dialog.getByRole("button", { name: "Force-orphan" })).toBeDisabled();
  await dialog.getByLabel("Type shop to confirm").fill("shop");
  await dialog.getByRole("button", { name: "Force-orphan" }).click();
  await expect(page.getByText("No deletion is under way")).toBeVisible();

  await goTo(page, "Orphans");
  const keys = page.getByRole("listitem", { name: prefix });
  await expect(keys).toContainText("Datastore local refused the connection.");
  await expect(keys).toContainText("The disk <b>failed</b>");
  expect((await cli(home, "admin", "orphan", "list")).items).toHaveLength(3);

  const reused = await cli(home, "cluster", "create", "shop");
  expect(reused.id).not.toBe(old.id);
  await cli(home, "service", "start", "etcd");
  await expect(page.getByText("No orphan is open")).toBeVisible();
  await page.getByRole("button", { name: "Show every record" }).click();
  await expect(keys).toContainText("Reaped");

  await expect
    .poll(async () => (await cli(home, "cluster", "get", "shop")).status.phase, { timeout: 90_000 })
    .toBe("Ready");
  expect(await keysUnder(home, prefix)).toBe(0);
  expect(await keysUnder(home, (await cli(home, "cluster", "get", "shop")).status.datastore.prefix)).toBeGreaterThan(0);
  await cli(home, "cluster", "delete", "shop", "--yes", "--wait");
});

test("an operator adds a datastore, cleans what nobody owns in it, cordons it and removes it", async ({
  operator: page,
  home,
}) => {
  const east = await startEtcd();
  try {
    const { endpoints, ...pems } = east.connection;
    await east.etcdctl(["put", "/stray/key", "x"]);
    await page.goto("/admin/datastores");
    await page.getByRole("button", { name: "Add datastore" }).click();
    const dialog = page.getByRole("dialog");
    const fields = {
      Name: "east",
      Endpoints: endpoints.join(" "),
      "CA certificate": pems.signerCertificate,
      "Admin certificate": pems.adminCertificate,
      "Admin key": pems.adminKey,
      "Signing certificate": pems.signerCertificate,
      "Signing key": pems.signerKey,
    };
    for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
    await dialog.getByRole("button", { name: "Probe and add" }).click();
    await expect(dialog.getByLabel("CA certificate")).toHaveAccessibleDescription(/not from the given CA/);
    await dialog.getByLabel("CA certificate").fill(pems.caCertificate);
    await dialog.getByRole("button", { name: "Probe and add" }).click();
    await expect(page.getByRole("heading", { level: 1, name: "east" })).toBeVisible();
    await expect(page.getByText("No auto-compaction has been seen")).toBeVisible();

    await page.getByRole("button", { name: "Scan now" }).click();
    await page.getByLabel("/stray/ (1").check();
    await page.getByRole("button", { name: "Delete the selected" }).click();
    await dialog.getByLabel("Reason").fill("Left by a restore");
    await dialog.getByLabel("Type east to confirm").fill("east");
    await dialog.getByRole("button", { name: "Delete 1 item" }).click();
    await expect(page.getByText("Everything in the store has an owner.")).toBeVisible();
    await expect.poll(async () => (await cli(home, "admin", "datastore", "get", "east")).orphans).toBe(0);
    expect((await east.etcdctl(["get", "/stray/key"])).stdout).toBe("");

    await page.getByRole("button", { name: "Cordon" }).click();
    await expect(page.getByText("Datastore east is cordoned.")).toBeVisible();
    await page.getByRole("button", { name: "Manage" }).click();
    await page.getByRole("menuitem", { name: "Remove or declare lost" }).click();
    await dialog.getByLabel("Type east to confirm").fill("east");
    await dialog.getByRole("button", { name: "Remove datastore" }).click();
    await expect(page.getByRole("table", { name: "Datastores" }).getByRole("link")).toHaveText(["local"]);

    await goTo(page, "Queues");
    await expect(page.getByRole("table", { name: "Workers" })).toContainText("teardown");
  } finally {
    await east.close();
  }
});
