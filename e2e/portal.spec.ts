import { readFile } from "node:fs/promises";
import { kubectl, type TestHome } from "@airfield/testkit";
import type { Locator, Page } from "@playwright/test";
import { operatorPassword, signIn } from "./support/browser.ts";
import { expect, test } from "./support/fixtures.ts";

// One cluster serves every test, in the order of its life.
test.describe.configure({ mode: "serial" });

const name = "portal-shop";
const listPath = "/orgs/default/clusters";
const clusterPath = `${listPath}/${name}`;
const slow = { timeout: 120_000 };

const phaseOf = (page: Page): Locator => page.getByRole("status", { name: "Phase" });
const button = (within: Page | Locator, label: string): Locator =>
  within.getByRole("button", { name: label, exact: true });
const openTab = (page: Page, label: string): Promise<void> =>
  page.getByRole("navigation", { name: "Cluster" }).getByRole("link", { name: label }).click();

async function cli(home: TestHome, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await home.cli(args);
  expect(code, stderr).toBe(0);
  return stdout;
}

async function downloadKubeconfig(page: Page): Promise<string> {
  await button(page, "Download kubeconfig").click();
  const download = page.waitForEvent("download");
  await button(page.getByRole("dialog"), "Download").click();
  expect((await download).suggestedFilename()).toBe(`${name}.kubeconfig`);
  return readFile(await (await download).path(), "utf8");
}

/** Gives a function that counts the page loads since. */
function countLoads(page: Page): () => number {
  let loads = 0;
  page.on("load", () => {
    loads += 1;
  });
  return () => loads;
}

test("a person signs in, creates a cluster, sees it become Ready, and uses it with kubectl", async ({
  page,
  home,
  operatorCookies: _passwordIsSet,
}) => {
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

  await expect(page).toHaveURL(clusterPath);
  await expect(phaseOf(page)).toHaveText("Ready", slow);
  await expect(page.getByRole("region", { name: "Steps" })).toContainText(/Took \d/);
  await expect(page.getByRole("region", { name: "Components" }).getByText("1/1 ready")).toHaveCount(3);
  await expect(page.getByRole("region", { name: "Recent events" })).toContainText("cluster.ready");
  expect(loads()).toBe(0);

  const kubeconfig = await downloadKubeconfig(page);
  const created = await kubectl(kubeconfig, ["create", "deployment", "web", "--image=web", "--replicas=2"]);
  expect(created.code, created.stderr).toBe(0);
  const pods = async () => (await kubectl(kubeconfig, ["get", "pods", "-o", "name"])).stdout.match(/^pod\/web-/gm);
  await expect.poll(pods, slow).toHaveLength(2);

  await openTab(page, "Logs");
  await page.getByRole("combobox", { name: "Component" }).selectOption("Scheduler");
  await expect(page.getByRole("log")).toContainText("Starting Kubernetes Scheduler");
});

test("a page says when the portal is away, and is live again once it is back", async ({ operator: page, home }) => {
  await page.goto(clusterPath);
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await expect(phaseOf(page)).toHaveText("Ready");
  const loads = countLoads(page);

  await cli(home, "service", "stop", "web");
  try {
    await expect(page.getByText("Reconnecting")).toBeVisible();
    await expect(phaseOf(page)).toHaveText("Ready");
  } finally {
    await cli(home, "service", "start", "web");
  }
  await expect(page.getByText("Reconnecting")).toBeHidden();
  await cli(home, "cluster", "update", name, "--label", "team=web");
  await expect(page.getByRole("region", { name: "Details" })).toContainText("team=web");
  expect(loads()).toBe(0);
});

test("a hostname is changed after a preview, and the former one is served until its grace is ended", async ({
  operator: page,
  home,
}) => {
  await cli(home, "cluster", "update", name, "--hostname", "old.portal.example.test", "--wait");
  await page.goto(`${clusterPath}/endpoint`);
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
  await cli(home, "cluster", "update", name, "--san", "192.0.2.10");
  // The next preview names the generation that the page has heard of.
  await expect(page.getByLabel("Further names")).toHaveValue("192.0.2.10");
  await button(dialog, "Apply change").click();
  await button(dialog, "Preview again").click();
  await button(dialog, "Apply change").click();
  await expect(page.getByRole("region", { name: "Addresses" })).toContainText("https://new.portal.example.test");
  await expect(page.getByLabel("Further names")).toHaveValue("192.0.2.10");
  expect(await downloadKubeconfig(page)).toContain("server: https://new.portal.example.test");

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
});

test("the CLI command that a preview shows makes the same change", async ({ operator: page, home }) => {
  await page.goto(`${clusterPath}/settings`);
  await page.getByLabel("Time zone").fill("Europe/Berlin");
  await page.getByLabel("Labels").fill("tier=gold");
  await button(page, "Preview change").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Restarts: Controller manager.");
  const [, ...words] = (await dialog.getByText(/^airfield /).innerText()).split(" ");
  await cli(home, ...words, "--wait");
  await button(dialog, "Cancel").click();

  await expect(button(page, "Preview change")).toBeHidden();
  const { labels, spec } = JSON.parse(await cli(home, "cluster", "get", name, "-o", "json"));
  expect([labels, spec.timeZone]).toEqual([{ tier: "gold" }, "Europe/Berlin"]);
});

test("a change that cannot start is rolled back, and the page shows the component's error", async ({
  operator: page,
}) => {
  await page.goto(`${clusterPath}/settings`);
  const applyFlags = async (flags: string) => {
    await page.getByLabel("Scheduler flags").fill(flags);
    await button(page, "Preview change").click();
    await button(page.getByRole("dialog"), "Apply change").click();
  };
  const notice = page.getByRole("alert").filter({ hasText: "The last change was rolled back" });
  await applyFlags("--kube-api-burst=-5");
  await expect(notice).toContainText(/burst/i, slow);
  await applyFlags("");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(notice).toBeHidden();
  await expect(phaseOf(page)).toHaveText("Ready", slow);
});

test("a rotation shows its stages and waits for a confirmation", async ({ operator: page }) => {
  await page.goto(`${clusterPath}/certificates`);
  await button(page, "Rotate service-account key").click();
  await button(page.getByRole("dialog"), "Start rotation").click();
  const progress = page.getByRole("region", { name: "Rotating the service-account key" });
  await expect(progress.locator("[aria-current=step]")).toContainText("Confirm", slow);
  await button(progress, "Confirm rotation").click();
  await button(page.getByRole("dialog"), "Retire the old keys").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(progress).toBeHidden(slow);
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

test("a manifest file in UTF-16 is previewed, then applied", async ({ operator: page, home }) => {
  const { spec } = JSON.parse(await cli(home, "cluster", "get", name, "-o", "json"));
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
  expect(await cli(home, "cluster", "get", name, "-o", "json")).not.toContain('"from"');
  await button(dialog, "Apply").click();
  await expect(page.getByRole("row", { name })).toContainText("from=file");

  await page.getByRole("searchbox").fill("no-such-name");
  await expect(page.getByText("No cluster matches")).toBeVisible();
});

test("every page fits a phone, and the console lists the cluster", async ({ operator: page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  const tabs = ["", "/events", "/logs", "/endpoint", "/certificates", "/settings"].map((tab) => clusterPath + tab);
  for (const path of [listPath, ...tabs, "/orgs/default/events", "/admin/clusters", "/admin/certificates"]) {
    await page.goto(path);
    await expect(page.getByRole("main").getByText(name, { exact: true }).first()).toBeVisible();
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(360);
  }
});

test("a viewer is offered nothing that the API would refuse", async ({ page, home, request }) => {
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
  await expect(page.getByRole("link", { name })).toBeVisible();
  await expect(page.getByRole("main").getByRole("button", { name: /Create|Apply/ })).toHaveCount(0);
  await page.getByRole("link", { name }).click();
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

test("the probes name the store that is down, and metrics name no tenant", async ({ home, request }) => {
  const metrics = async () => (await request.get("/metrics")).text();
  expect(await metrics()).toMatch(/^airfield_clusters\{phase="Ready"\} [1-9]/m);
  expect(await metrics()).not.toContain(name);

  await cli(home, "service", "stop", "valkey");
  try {
    const answer = await request.get("/readyz");
    expect([answer.status(), (await answer.json()).checks]).toEqual([503, { postgres: "ok", valkey: "unreachable" }]);
    expect((await request.get("/healthz")).status()).toBe(200);
    expect(await metrics()).toContain('airfield_dependency_up{dependency="valkey"} 0');
  } finally {
    await cli(home, "service", "start", "valkey");
  }
  await expect.poll(async () => (await request.get("/readyz")).status()).toBe(200);
});

test("each page load gets a script nonce of its own, and cannot be framed", async ({ request }) => {
  const policy = async () => (await request.get("/sign-in")).headers()["content-security-policy"];
  expect(await policy()).toMatch(/script-src 'nonce-[^']+' 'strict-dynamic';.*frame-ancestors 'none'/);
  expect(await policy()).not.toBe(await policy());
});

test("deleting takes the cluster's name, and it goes without a reload", async ({ operator: page }) => {
  await page.goto(clusterPath);
  await button(page, "More actions").click();
  const loads = countLoads(page);
  await page.getByRole("menuitem", { name: "Delete cluster" }).click();
  const dialog = page.getByRole("dialog");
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
