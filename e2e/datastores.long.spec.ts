import { startEtcd } from "@airfield/testkit";
import { airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";
import { goTo } from "./support/portal.ts";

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
    await expect.poll(async () => (await airfieldJson(home, "admin datastore get east")).orphans).toBe(0);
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
