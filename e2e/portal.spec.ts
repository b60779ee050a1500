import { kubectl } from "@airfield/testkit";
import { operatorPassword, signIn } from "./support/browser.ts";
import { expect, test } from "./support/fixtures.ts";
import { button, countLoads, downloadKubeconfig, listPath, openTab, phaseOf, slow } from "./support/portal.ts";

test("a person signs in, creates a cluster, sees it become Ready, uses it with kubectl, and deletes it by its name, all without a reload", async ({
  page,
  home,
  operatorCookies: _passwordIsSet,
}) => {
  const name = "portal-shop";
  await page.goto(listPath);
  await expect(page).toHaveURL(/\/sign-in\?next=/);
  await signIn(page, home.operatorEmail, operatorPassword);
  // The load that signing in began must not be counted below.
  await page.waitForLoadState();

  await button(page, "Create cluster").click();
  const loads = countLoads(page);
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name", { exact: true }).fill("Portal Shop");
  await button(dialog, "Create cluster").click();
  await expect(dialog.getByLabel("Name", { exact: true })).toHaveAccessibleDescription(/A name has 1 to 63/);
  await dialog.getByLabel("Name", { exact: true }).fill(name);
  await expect(dialog).toContainText(`airfield cluster create ${name} --org default`);
  await page.keyboard.press("Enter");

  await expect(page).toHaveURL(`${listPath}/${name}`);
  await expect(phaseOf(page)).toHaveText("Ready", slow);
  await expect(page.getByRole("region", { name: "Steps" })).toContainText(/Took \d/);
  await expect(page.getByRole("region", { name: "Components" }).getByText("1/1 ready")).toHaveCount(3);
  await expect(page.getByRole("region", { name: "Recent events" })).toContainText("cluster.ready");

  const kubeconfig = await downloadKubeconfig(page, name);
  const created = await kubectl(kubeconfig, ["create", "deployment", "web", "--image=web", "--replicas=2"]);
  expect(created.code, created.stderr).toBe(0);
  const pods = async () => (await kubectl(kubeconfig, ["get", "pods", "-o", "name"])).stdout.match(/^pod\/web-/gm);
  await expect.poll(pods, slow).toHaveLength(2);

  await openTab(page, "Logs");
  await page.getByRole("combobox", { name: "Component" }).selectOption("Scheduler");
  await expect(page.getByRole("log")).toContainText("Starting Kubernetes Scheduler");

  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Delete cluster" }).click();
  await expect(button(dialog, "Delete cluster")).toBeDisabled();
  await page.keyboard.type(name);
  await page.keyboard.press("Enter");

  // The toast comes first, and may be gone by the time the list has loaded.
  await expect(page.getByText(`${name} has been deleted.`)).toBeVisible(slow);
  await expect(page).toHaveURL(listPath);
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await expect(page.getByRole("link", { name })).toHaveCount(0);
  expect(loads()).toBe(0);
});

test("a viewer is offered nothing that the API would refuse", async ({ page, home, request, cluster: name }) => {
  const email = "portal-viewer@example.test";
  const password = "the viewer's test password";
  const invited = await request.post("/api/v1/orgs/default/invitations", {
    headers: { authorization: `Bearer ${home.token}` },
    data: { email, role: "viewer" },
  });
  const token = new URL((await invited.json()).url).hash.slice(1);
  const joined = await request.post("/api/trpc/account.signUp", {
    data: { email, name: "Viewer", password, invitation: token },
  });
  expect(joined.ok(), await joined.text()).toBe(true);

  await page.goto(listPath);
  await signIn(page, email, password);
  await expect(page.getByRole("link", { name, exact: true })).toBeVisible();
  await expect(page.getByRole("main").getByRole("button", { name: /Create|Apply/ })).toHaveCount(0);
  await page.getByRole("link", { name, exact: true }).click();
  await openTab(page, "Settings");
  await expect(page.getByLabel("Time zone")).toBeDisabled();
  await expect(page.getByRole("button", { name: /Delete|More actions/ })).toHaveCount(0);
  await expect(page.getByRole("link", { name: /^(Logs|API keys|Admin console)$/ })).toHaveCount(0);
  await openTab(page, "Certificates");
  await expect(page.getByText("cluster-ca", { exact: true })).toBeVisible();
  await expect(page.getByRole("button", { name: /Rotate|Renew|Import/ })).toHaveCount(0);
  await button(page, "Download kubeconfig").click();
  await expect(page.getByLabel("Role").getByRole("option")).toHaveText(["Viewer: read only"]);
  expect((await page.goto("/admin/clusters"))?.status()).toBe(404);
});

test("no button takes a click before the page's script has arrived", async ({ operator: page }) => {
  const scripts = Promise.withResolvers<void>();
  await page.route("**/_next/static/**/*.js*", (route) => scripts.promise.then(() => route.continue()));
  await page.goto("/admin/plans", { waitUntil: "commit" });
  await expect(button(page, "Create plan")).toBeDisabled();
  await expect(page.getByRole("button", { disabled: false })).toHaveCount(0);

  scripts.resolve();
  await button(page, "Create plan").click();
  await expect(page.getByRole("dialog")).toBeVisible();
});

test("each page load gets a script nonce of its own, and cannot be framed", async ({ request }) => {
  const policy = async () => (await request.get("/sign-in")).headers()["content-security-policy"];
  expect(await policy()).toMatch(/script-src 'nonce-[^']+' 'strict-dynamic';.*frame-ancestors 'none'/);
  expect(await policy()).not.toBe(await policy());
});
