import { kubectl } from "@airfield/testkit";
import { airfield } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

const name = "portal-kept";
const slow = { timeout: 90_000 };

test("a cluster sleeps, is backed up, wakes, is wrecked and is restored", async ({ operator: page, home }) => {
  const phase = page.getByRole("status", { name: "Phase" });
  const dialog = page.getByRole("dialog");
  const press = (label: string, within = page.getByRole("main")) =>
    within.getByRole("button", { name: label, exact: true }).click();

  await airfield(home, `cluster create ${name} --wait`);
  const kubeconfig = await airfield(home, `cluster kubeconfig ${name}`);
  const run = (line: string) => kubectl(kubeconfig, line.split(" "));
  expect(await run("create configmap orders --from-literal=count=7")).toMatchObject({ code: 0 });

  await page.goto(`/orgs/default/clusters/${name}/sleep`);
  await press("Put to sleep");
  await press("Put to sleep", dialog);
  await expect(phase).toHaveText("Sleeping", slow);

  await page.getByRole("navigation", { name: "Cluster" }).getByRole("link", { name: "Backups" }).click();
  await press("Back up now");
  await expect(page.getByRole("table", { name: "Backups" })).toContainText("Complete", slow);

  await press("Wake");
  await expect(phase).toHaveText("Ready", slow);
  expect(await run("delete configmap orders")).toMatchObject({ code: 0 });

  await page.getByRole("button", { name: /^Actions for backup/ }).click();
  await page.getByRole("menuitem", { name: "Restore in place" }).click();
  await dialog.getByLabel(`Type ${name} to confirm`).fill(name);
  await press("Restore", dialog);
  await expect(page.getByText(/The restore from backup \w+ finished/)).toBeVisible(slow);
  await expect(phase).toHaveText("Ready", slow);
  expect(await run("get configmap orders -o jsonpath={.data.count}")).toMatchObject({ stdout: "7" });

  await press("More actions");
  await page.getByRole("menuitem", { name: "Delete cluster" }).click();
  await expect(dialog).toContainText("Its backups stay for 7 days");
  await dialog.getByLabel(`Type ${name} to confirm`).fill(name);
  await press("Delete cluster", dialog);
  await expect(page).toHaveURL("/orgs/default/clusters", slow);
  await page.getByRole("link", { name: "Backups" }).click();
  await expect(page.getByRole("row", { name })).toContainText(/Deleted.*The backup expires/);
});
