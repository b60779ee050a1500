import type { Locator, Page } from "@playwright/test";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test as shared } from "./support/fixtures.ts";
import { button, listPath, openTab, phaseOf, slow } from "./support/portal.ts";

const test = shared.extend<object, { older: string }>({
  /** A cluster that has run, and has an upgrade before it. */
  older: [
    async ({ home }, use) => {
      await airfield(home, "cluster create older --version 1.33 --wait --timeout 200s");
      await use("older");
    },
    { scope: "worker", timeout: 240_000 },
  ],
});

// These suspend the organisation and change its plan, so they get a home of their own.
test.use({ homeSettings: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.0/8" } });

const dialogOf = (page: Page): Locator => page.getByRole("dialog");
const calls = (procedure: string): RegExp => new RegExp(`/api/trpc/.*${procedure}`);

function countCalls(page: Page, procedure: string): () => number {
  let count = 0;
  page.on("request", (request) => {
    count += request.url().split(procedure).length - 1;
  });
  return () => count;
}

/** As on a slow page, where input that has piled up comes before any timer. */
function pressTwiceBeforeTimers(target: Locator): Promise<void> {
  return target.evaluate(async (element: HTMLElement) => {
    element.click();
    for (let turn = 0; turn < 50; turn++) await Promise.resolve();
    element.click();
  });
}

test("a button or a dialog sends its request once, however it is pressed twice", async ({
  operator: page,
  home,
  older,
}) => {
  const [hooks, backups] = [countCalls(page, "hooks.create"), countCalls(page, "backups.create")];
  await page.goto("/orgs/default/hooks");
  await button(page, "Add hook").first().click();
  await page.getByLabel("URL").fill(`${home.url}/healthz`);
  await pressTwiceBeforeTimers(button(dialogOf(page), "Add hook"));
  await expect(dialogOf(page)).toContainText("Copy the signing secret");
  expect.soft(hooks()).toBe(1);

  // The answer comes between the two halves of a double click.
  await page.goto(`${listPath}/${older}/backups`);
  await button(page, "Back up now").click();
  await expect(page.getByRole("table", { name: "Backups" })).toContainText("Complete", slow);
  await button(page, "Back up now").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await openTab(page, "Events");
  await expect(page).toHaveURL(/events$/);
  expect(backups()).toBe(1);
});

test("a dialog stays until its request is answered, and shows the secret", async ({ operator: page }) => {
  const { promise: answered, resolve: answer } = Promise.withResolvers<void>();
  await page.route(calls("apiKeys.create"), (route) => answered.then(() => route.continue()));
  await page.goto(listPath);
  await page.getByRole("link", { name: "API keys" }).click();
  await button(page, "Create key").click();
  await page.getByLabel("Name").fill("deploy");
  await button(dialogOf(page), "Create").click();
  await page.keyboard.press("Escape");
  await expect(button(dialogOf(page), "Cancel")).toBeDisabled();
  await expect(button(dialogOf(page), "Close")).toBeDisabled();
  await page.evaluate(() =>
    new Promise((held) => {
      navigation.addEventListener("navigate", held);
      history.back();
    }).then(() => {}),
  );
  answer();
  await expect(dialogOf(page)).toContainText("Copy the token of deploy");
  await expect(page).toHaveURL(/api-keys$/);
});

test("unsaved settings are not left without a question", async ({ operator: page, older }) => {
  await page.goto(`${listPath}/${older}`);
  await openTab(page, "Settings");
  await page.getByLabel("Time zone").fill("Europe/Berlin");
  await page.getByLabel("Scheduler flags").fill("--v=4");
  await openTab(page, "Events");
  await expect(dialogOf(page)).toContainText("Leave without saving?");
  await button(dialogOf(page), "Keep editing").click();
  await expect(page.getByLabel("Time zone")).toHaveValue("Europe/Berlin");

  await page.evaluate(() => history.back());
  await button(dialogOf(page), "Discard and leave").click();
  await expect(page).toHaveURL(`${listPath}/${older}`);
  await openTab(page, "Settings");
  await page.getByLabel("Time zone").fill("Europe/Paris");
  await openTab(page, "Events");
  await button(dialogOf(page), "Discard and leave").click();
  await expect(page).toHaveURL(/events$/);
});

test("a phone shows every column and action of a table", async ({ operator: page, home, older }) => {
  await airfield(home, `backup create ${older} --wait`);
  await page.setViewportSize({ width: 375, height: 740 });
  for (const path of [
    "/orgs/default/backups",
    "/orgs/default/usage",
    "/orgs/default/members",
    "/orgs/default/audit",
    listPath,
    "/admin/datastores",
    "/admin/organizations",
  ]) {
    await page.goto(path);
    const cells = page.locator("main td:not(:empty)");
    await expect(cells.first()).toBeVisible();
    const outOfReach = await cells.evaluateAll((all) =>
      all
        .filter((cell) => !cell.checkVisibility() || cell.getBoundingClientRect().right > innerWidth)
        .map((cell) => cell.outerHTML.slice(0, 200)),
    );
    expect.soft(outOfReach, path).toEqual([]);
  }
});

test("a refusal stands at its field, in the portal's words", async ({ operator: page, older }) => {
  const expectRefused = async (label: string, words: RegExp) => {
    await expect.soft(page.getByLabel(label, { exact: true })).toHaveAccessibleDescription(words, { timeout: 10_000 });
    await expect
      .soft(page.locator("form [role=alert]"))
      .toHaveText([/^(?!.*(spec\.|airfield |[a-z][A-Z]|\[\d))/], { timeout: 1000 });
  };
  await page.goto("/admin/rollouts");
  await button(page, "Start a rollout").click();
  await page.getByLabel("Canaries").fill("default/absent");
  await button(dialogOf(page), "Preview").click();
  await expectRefused("Canaries", /is not among the clusters/);

  await page.goto(`${listPath}/${older}/certificates`);
  await button(page, "Import a CA").click();
  await page.getByLabel("Certificate", { exact: true }).fill("not a certificate");
  await button(dialogOf(page), "Start rotation").click();
  await expectRefused("Certificate", /Holds no certificate/);

  await page.goto(`${listPath}/${older}/sleep`);
  await page.getByLabel("Falls asleep at").fill("0 20 * * *");
  await page.getByLabel("Wakes at").fill("0 20 * * *");
  await button(page, "Preview change").click();
  await expectRefused("Wakes at", /every time of “Falls asleep at”/);
});

test("the create form follows the plan", async ({ operator: page, home, older }) => {
  await airfield(home, "admin plan create single --versions 1.33 --replicas 1");
  await airfield(home, "admin org set-plan default single");
  try {
    await page.goto(`${listPath}/${older}/upgrade`);
    await expect.soft(page.getByText("Plan single does not include it.")).toBeVisible({ timeout: 10_000 });
    await page.goto(listPath);
    await button(page, "Create cluster").click();
    await expect
      .soft(page.getByLabel("Kubernetes version").getByRole("option"))
      .toHaveText(["1.33.4"], { timeout: 10_000 });
    await expect(dialogOf(page)).toContainText(
      "The replica quota of plan single is 1, with 1 in use. Delete a cluster",
    );
    await expect(button(dialogOf(page), "Create cluster")).toBeDisabled();

    await airfield(home, "admin plan update single --replicas 2");
    await page.reload();
    await button(page, "Create cluster").click();
    await page.getByLabel("Name", { exact: true }).fill("second");
    await dialogOf(page).getByText("Sleep", { exact: true }).click();
    await page.getByLabel("Create it asleep").check();
    await button(dialogOf(page), "Create cluster").click();
    await expect(phaseOf(page)).toHaveText("Sleeping", slow);
    expect((await airfieldJson(home, "cluster get second")).spec.version).toBe("1.33.4");
    await airfield(home, "cluster delete second --yes --wait");
  } finally {
    await airfield(home, "admin org set-plan default --none");
  }
});

test("a datastore that is in use is offered a drain, which is refused with nowhere to go", async ({
  operator: page,
  home,
  older,
}) => {
  await page.goto("/admin/datastores/local");
  await button(page, "Manage").click();
  await page.getByRole("menuitem", { name: "Remove or declare lost" }).click();
  await expect(dialogOf(page)).toContainText(`default/${older}`);
  await expect(button(dialogOf(page), "Declare it lost")).toBeHidden();
  await button(dialogOf(page), "Drain").click();
  await button(dialogOf(page), "Drain datastore").click();
  await expect(dialogOf(page).getByRole("alert")).toHaveText(/^No cluster of local can move.* Add one\.$/);
  expect((await airfieldJson(home, "admin datastore get local")).state).toBe("active");
});

test("each tab offers only what a sleeping or suspended cluster can do", async ({ operator: page, home, older }) => {
  test.setTimeout(400_000);
  const expectOffers = async (tab: string, offers: Record<string, boolean>) => {
    await openTab(page, tab);
    for (const [label, enabled] of Object.entries(offers)) {
      await expect.soft(button(page, label), `${tab}: ${label}`).toBeEnabled({ enabled, timeout: 5000 });
    }
  };
  await airfield(home, `cluster sleep ${older} --wait`);
  await page.goto("/admin/rollouts");
  await button(page, "Start a rollout").click();
  await page.getByLabel("Canaries").fill(`default/${older}`);
  await button(dialogOf(page), "Preview").click();
  await expect.soft(dialogOf(page)).toContainText(/would halt at once.*It was Sleeping/, { timeout: 10_000 });

  await page.goto(`${listPath}/${older}`);
  await expectOffers("Overview", { "Download kubeconfig": true });
  await expectOffers("Nodes", { "Join a node": false });
  await expectOffers("Add-ons", { "Check now": false, "Add a bundle": true });
  await expectOffers("Certificates", { "Renew certificates": true, "Rotate CAs": false, "Import a CA": false });
  await expectOffers("Backups", { "Back up now": true });
  await expectOffers("Recovery", { "Open recovery window": false });
  await expectOffers("Upgrade", { "Upgrade to 1.34.3": true });
  await expect(page.getByText("An admin can upgrade in spite of this.")).toBeVisible();
  await expect.soft(page.getByText("airfield cluster wake")).toBeHidden({ timeout: 1000 });
  await button(page, "Wake").click();
  await expect(phaseOf(page)).toHaveText("Ready", slow);
  await expect.soft(page.getByText("Nothing stands in the way")).toBeVisible({ timeout: 15_000 });

  await airfield(home, "admin org suspend default --reason Unpaid");
  try {
    await expect(phaseOf(page)).toHaveText("Suspended", slow);
    await expectOffers("Upgrade", { "Upgrade to 1.34.3": false, "Check again": false });
    await expectOffers("Overview", { "Download kubeconfig": false });
    await expect(page.getByRole("region", { name: "Connect" })).toBeVisible();
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    await expectOffers("Add-ons", { "Check now": false });
    await expectOffers("Certificates", { "Renew certificates": false, "Rotate CAs": false });
    await expectOffers("Sleep", { "Put to sleep": false });
    await expectOffers("Backups", { "Back up now": false });
    await expectOffers("Recovery", { "Open recovery window": false });
    await expectOffers("Settings", { "Delete cluster": true });
    await expect.soft(page.getByLabel("Time zone")).toBeDisabled({ timeout: 5000 });
    await expect(page.getByLabel("Protect from deletion")).toBeEnabled();
    await page.goto(listPath);
    await expect(page.getByRole("link", { name: older })).toBeVisible();
    await expect(button(page, "Create cluster")).toBeDisabled({ timeout: 5000 });
  } finally {
    await airfield(home, "admin org resume default");
  }
});
