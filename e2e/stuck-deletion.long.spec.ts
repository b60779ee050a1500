import { runProgram, toolBinary } from "@airfield/local";
import type { TestHome } from "@airfield/testkit";
import { airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";
import { goTo } from "./support/portal.ts";

test.use({ homeSettings: { AIRFIELD_DELETION_STUCK_AFTER: "3s" } });

async function keysUnder(home: TestHome, prefix: string): Promise<number> {
  const env = await airfieldJson(home, "service env etcd");
  const { code, stdout, stderr } = await runProgram(toolBinary("etcdctl"), ["get", prefix, "--prefix", "--keys-only"], {
    env,
  });
  expect(code, stderr).toBe(0);
  return stdout.split("\n").filter(Boolean).length;
}

test("an operator ends a stuck deletion, the name is used again, and the orphans are reaped", async ({
  operator: page,
  home,
}) => {
  const old = await airfieldJson(home, "cluster create shop --wait");
  const { prefix } = old.status.datastore;
  await page.goto("/admin");
  await expect(page.getByText("Nothing needs your attention.")).toBeVisible();

  await airfieldJson(home, "service stop etcd");
  await airfieldJson(home, "cluster delete shop --yes");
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
  await expect(row).toContainText("Back up the data: Datastore local refused the connection.", {
    timeout: 90_000,
  });

  const { attempts } = await airfieldJson(home, `admin deletion get ${old.id}`);
  await row.getByRole("button", { name: "Retry now" }).click();
  await expect(page.getByText("Trying shop again.")).toBeVisible();
  await row.getByRole("button", { name: /attempt/ }).click();
  await expect(page.getByRole("dialog").getByText(`${attempts + 1}. Back up the data`)).toBeVisible();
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
  expect((await airfieldJson(home, "admin orphan list")).items).toHaveLength(3);

  const reused = await airfieldJson(home, "cluster create shop");
  expect(reused.id).not.toBe(old.id);
  await airfieldJson(home, "service start etcd");
  await expect(page.getByText("No orphan is open")).toBeVisible();
  await page.getByRole("button", { name: "Show every record" }).click();
  await expect(keys).toContainText("Reaped");

  await expect
    .poll(async () => (await airfieldJson(home, "cluster get shop")).status.phase, { timeout: 90_000 })
    .toBe("Ready");
  expect(await keysUnder(home, prefix)).toBe(0);
  expect(await keysUnder(home, (await airfieldJson(home, "cluster get shop")).status.datastore.prefix)).toBeGreaterThan(
    0,
  );
  await airfieldJson(home, "cluster delete shop --yes --wait");
});
