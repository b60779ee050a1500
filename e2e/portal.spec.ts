import { kubectl } from "@airfield/testkit";
import { operatorPassword, signIn } from "./support/browser.ts";
import { airfield, airfieldJson } from "./support/cli.ts";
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

test("a hostname is changed after a preview, and the former one is served until its grace is ended", async ({
  operator: page,
  home,
  cluster: name,
}) => {
  await airfield(home, `cluster update ${name} --hostname old.portal.example.test --wait`);
  await page.goto(`${listPath}/${name}/endpoint`);
  const hostname = page.getByLabel("Hostname", { exact: true });
  await hostname.fill("not a name");
  await button(page, "Preview change").click();
  await expect(hostname).toHaveAttribute("aria-invalid", "true");

  await hostname.fill("New.Portal.Example.Test");
  await button(page, "Preview change").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("deletion")).toHaveText("− old.portal.example.test");
  await expect(dialog.getByRole("insertion")).toHaveText("+ new.portal.example.test");
  await expect(dialog).toContainText("Nothing restarts.");

  // Someone else's change after the preview makes it stale.
  await airfield(home, `cluster update ${name} --san 192.0.2.10`);
  // The next preview names the generation that the page has heard of.
  await expect(page.getByLabel("Further names")).toHaveValue("192.0.2.10");
  await button(dialog, "Apply change").click();
  await button(dialog, "Preview again").click();
  await button(dialog, "Apply change").click();
  await expect(page.getByRole("region", { name: "Addresses" })).toContainText("https://new.portal.example.test");
  await expect(page.getByLabel("Further names")).toHaveValue("192.0.2.10");
  expect(await downloadKubeconfig(page, name)).toContain("server: https://new.portal.example.test");

  const former = page.getByRole("region", { name: "Former hostnames" });
  await expect(former).toContainText("old.portal.example.test");
  await button(former, "End grace period").click();
  await button(dialog, "Stop serving it").click();
  await expect(dialog).toBeHidden();
  await expect(former).toBeHidden();

  await openTab(page, "Certificates");
  const certificate = page.getByRole("group").filter({ has: page.getByText("api-server", { exact: true }) });
  await certificate.getByText("api-server", { exact: true }).click();
  const names = certificate.getByRole("definition").filter({ hasText: "kubernetes.default.svc" });
  await expect(names).toContainText("new.portal.example.test");
  await expect(names).not.toContainText("old.portal.example.test");

  await airfield(home, `cluster update ${name} --clear hostname --clear san --wait`);
  await airfield(home, `cluster end-grace ${name} new.portal.example.test --wait`);
});

test("a manifest file in UTF-16 is previewed, then applied", async ({ operator: page, home, cluster: name }) => {
  const { spec } = await airfieldJson(home, `cluster get ${name}`);
  const cluster = { apiVersion: "airfield/v1", kind: "Cluster", metadata: { name, labels: { from: "file" } }, spec };
  const text = `\ufeff${JSON.stringify(cluster)}\r\n---\r\napiVersion: v1\r\nkind: ConfigMap\r\n`;
  await page.goto(listPath);
  await button(page, "Apply manifest").click();
  const dialog = page.getByRole("dialog");
  const chooser = page.waitForEvent("filechooser");
  await button(dialog, "Choose a file").click();
  await (await chooser).setFiles({ name: "shop.yaml", mimeType: "text/yaml", buffer: Buffer.from(text, "utf16le") });
  await expect(dialog.getByLabel("Manifest")).toHaveValue(/ConfigMap/);
  await button(dialog, "Preview").click();
  await expect(dialog.getByRole("region", { name: "Preview" })).toContainText(/Will change.*from: file.*ConfigMap/s);
  expect(await airfield(home, `cluster get ${name} -o json`)).not.toContain('"from"');
  await button(dialog, "Apply").click();
  await expect(page.getByRole("row", { name })).toContainText("from=file");

  await page.getByRole("searchbox").fill("no-such-name");
  await expect(page.getByText("No cluster matches")).toBeVisible();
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
