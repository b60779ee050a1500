import { runChecked, toolBinary } from "@airfield/local";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";
import { button, listPath } from "./support/portal.ts";

// Its own settings give it its own home, whose worker it can stop.
test.use({ homeSettings: { AIRFIELD_BACKUP_KEEP_AFTER_DELETION: "3d" } });

test("the pages tell of a full quota, of what a declined backup loses, and of a stalled move", async ({
  operator: page,
  home,
}) => {
  const dialog = page.getByRole("dialog");
  const env = await airfieldJson(home, "service env postgres");
  const sql = (text: string) => runChecked("set the scene", toolBinary("psql"), ["-c", text], { env });
  async function declineFinalBackup(): Promise<void> {
    await button(page, "More actions").click();
    await page.getByRole("menuitem", { name: "Delete cluster" }).click();
    await dialog.getByLabel("Take a final backup").uncheck();
  }
  await airfield(home, "admin plan create tight --backups 1KiB");
  await airfield(home, "admin org set-plan default tight");
  await airfield(home, "cluster create full --wait");
  await airfield(home, "backup create full --wait");

  await page.goto(`${listPath}/full/backups`);
  await expect(page.getByText(/^[\d.]+ KiB of 1 KiB$/)).toBeVisible();
  await expect(button(page, "Back up now")).toHaveAttribute("title", /quota is used up/);

  await declineFinalBackup();
  await expect(dialog).toContainText(/Its last backup was taken .*(ago|now).*stay for 3 days/);
  await sql(`UPDATE "Backup" SET state = 'failed'`);
  await page.reload();
  await declineFinalBackup();
  await expect(dialog).toContainText("It has no backup, so this cannot be undone.");

  // A worker would see that this move has no lost copy.
  await airfield(home, "service stop worker");
  await sql(`INSERT INTO "Transfer" ("clusterId", id, "organizationId", kind, phase, "targetName", "awaitsDecision")
    SELECT id, 'stalled', "organizationId", 'move', 'starting', 'east', true FROM "Cluster"`);
  await page.goto("/admin");
  await expect(page.getByText("The move of default/full needs a decision")).toBeVisible();
  await button(page, "Go back with full").click();
  await expect(dialog).toContainText("Whatever was written to east since is lost");
});
