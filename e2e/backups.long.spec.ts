import { kubectl } from "@airfield/testkit";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

const name = "portal-kept";
const slow = { timeout: 90_000 };

test("a cluster sleeps, is backed up, wakes, is restored, undoes that, is deleted and comes back", async ({
  operator: page,
  home,
}) => {
  test.setTimeout(420_000);
  const phase = page.getByRole("status", { name: "Phase" });
  const dialog = page.getByRole("dialog");
  const press = (label: string, within = page.getByRole("main")) =>
    within.getByRole("button", { name: label, exact: true }).click();

  await airfield(home, `cluster create ${name} --wait`);
  const kubeconfig = await airfield(home, `cluster kubeconfig ${name}`);
  const run = (line: string) => kubectl(kubeconfig, line.split(" "));
  expect(await run("create configmap orders --from-literal=count=7")).toMatchObject({ code: 0 });
  expect(await run("create clusterrolebinding leaver --clusterrole=admin --user=leaver")).toMatchObject({ code: 0 });

  await page.goto(`/orgs/default/clusters/${name}/sleep`);
  await press("Put to sleep");
  await press("Put to sleep", dialog);
  await expect(phase).toHaveText("Sleeping", slow);

  await page.getByRole("navigation", { name: "Cluster" }).getByRole("link", { name: "Backups" }).click();
  await press("Back up now");
  await expect(page.getByRole("table", { name: "Backups" })).toContainText("Complete", slow);

  await press("Wake");
  await expect(phase).toHaveText("Ready", slow);
  expect(await run("delete configmap/orders clusterrolebinding/leaver")).toMatchObject({ code: 0 });
  expect(await run("create secret generic later --from-literal=word=hunter2")).toMatchObject({ code: 0 });

  await page.getByRole("button", { name: /^Actions for backup/ }).click();
  await page.getByRole("menuitem", { name: "Restore in place" }).click();
  await expect(dialog.getByRole("listitem")).toHaveText(["ClusterRoleBinding leaver: admin for User leaver"]);
  await dialog.getByLabel(`Type ${name} to confirm`).fill(name);
  await press("Restore", dialog);
  await expect(page.getByText(/The restore from backup \w+ finished/)).toBeVisible(slow);
  await expect(phase).toHaveText("Ready", slow);
  expect(await run("get configmap orders -o jsonpath={.data.count}")).toMatchObject({ stdout: "7" });
  expect(await run("get secret later")).toMatchObject({ code: 1 });

  const { undoBackupId } = (await airfieldJson(home, `cluster get ${name}`)).status.transfer;
  await press("Undo");
  await dialog.getByLabel(`Type ${name} to confirm`).fill(name);
  await press("Undo the restore", dialog);
  await expect(page.getByText(`The restore from backup ${undoBackupId} finished`)).toBeVisible(slow);
  await expect(phase).toHaveText("Ready", slow);
  expect(await run("get secret later")).toMatchObject({ code: 0 });
  expect(await run("get configmap orders")).toMatchObject({ code: 1 });

  await press("More actions");
  await page.getByRole("menuitem", { name: "Delete cluster" }).click();
  await expect(dialog).toContainText("Its backups stay for 7 days");
  await dialog.getByLabel(`Type ${name} to confirm`).fill(name);
  await press("Delete cluster", dialog);
  await expect(page).toHaveURL("/orgs/default/clusters", slow);
  await press(`Restore ${name}`);
  await expect(dialog.getByLabel("Name")).toHaveValue(name);
  await press("Create cluster", dialog);
  await expect(page.getByText(/The restore from backup \w+ finished/)).toBeVisible(slow);
  await expect(page.getByText("it needs new kubeconfigs")).toBeVisible();
  await page.goto("/orgs/default/backups");
  await expect(page.getByRole("row", { name: "At deletion" }).filter({ hasText: name })).toContainText(
    /Deleted.*Expires/,
  );
  await airfield(home, `cluster delete ${name} --no-backup --wait`);
});

test("with nothing configured, the commands that the CLI prints undo a restore and a deletion", async ({ home }) => {
  test.setTimeout(420_000);
  const own = "cli-kept";
  async function undo(line: string): Promise<void> {
    const { code, stderr } = await home.cli(line.split(" "));
    expect(code, stderr).toBe(0);
    const [, command] = /^Undo it with: airfield (.*)$/m.exec(stderr) ?? [];
    await airfield(home, `${command} --wait`);
  }
  const run = async (line: string) => kubectl(await airfield(home, `cluster kubeconfig ${own}`), line.split(" "));
  const word = async () => atob((await run("get secret later -o jsonpath={.data.word}")).stdout);

  const before = await airfieldJson(home, `cluster create ${own} --label tier=gold --time-zone Asia/Tokyo --wait`);
  const { id } = await airfieldJson(home, `backup create ${own} --wait`);
  expect(await run("create secret generic later --from-literal=word=hunter2")).toMatchObject({ code: 0 });
  await airfield(home, `cluster sleep ${own} --wait`);
  await undo(`backup restore ${own} ${id} --wait`);
  await expect.poll(async () => (await airfieldJson(home, `cluster get ${own}`)).status.phase, slow).toBe("Sleeping");

  await undo(`cluster delete ${own} --wait`);
  const after = await airfieldJson(home, `cluster get ${own}`);
  expect(after.id).not.toBe(before.id);
  expect(after).toMatchObject({ labels: { tier: "gold" }, spec: { ...before.spec, region: "local" } });
  expect(await word()).toBe("hunter2");
  await airfield(home, `cluster delete ${own} --no-backup --wait`);
});
