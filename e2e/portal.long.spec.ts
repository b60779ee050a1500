import { readFileSync } from "node:fs";
import { join } from "node:path";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";
import { button, countLoads, downloadKubeconfig, listPath, openTab, phaseOf, slow } from "./support/portal.ts";

test("a page says when the portal is away, and is live again once it is back", async ({
  operator: page,
  home,
  cluster: name,
}) => {
  await page.goto(`${listPath}/${name}`);
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await expect(phaseOf(page)).toHaveText("Ready");
  const loads = countLoads(page);

  await airfield(home, "service stop web");
  try {
    await expect(page.getByText("Reconnecting")).toBeVisible();
    await expect(phaseOf(page)).toHaveText("Ready");
  } finally {
    await airfield(home, "service start web");
  }
  await expect(page.getByText("Reconnecting")).toBeHidden();
  await airfield(home, `cluster update ${name} --label team=web`);
  await expect(page.getByRole("region", { name: "Details" })).toContainText("team=web");
  expect(loads()).toBe(0);
});

test("the CLI command that a preview shows makes the same change", async ({ operator: page, home, cluster: name }) => {
  await page.goto(`${listPath}/${name}/settings`);
  await page.getByLabel("Time zone").fill("Europe/Berlin");
  await page.getByLabel("Labels").fill("tier=gold");
  await button(page, "Preview change").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Restarts: Controller manager.");
  const [, ...words] = (await dialog.getByText(/^airfield /).innerText()).split(" ");
  await airfield(home, `${words.join(" ")} --wait`);
  await button(dialog, "Cancel").click();

  await expect(button(page, "Preview change")).toBeHidden();
  const { labels, spec } = await airfieldJson(home, `cluster get ${name}`);
  expect([labels, spec.timeZone]).toEqual([{ tier: "gold" }, "Europe/Berlin"]);
});

test("a change that cannot start is rolled back, and the page shows the component's error", async ({
  operator: page,
  cluster: name,
}) => {
  await page.goto(`${listPath}/${name}/settings`);
  const applyFlags = async (flags: string) => {
    await page.getByLabel("Scheduler flags").fill(flags);
    await button(page, "Preview change").click();
    await button(page.getByRole("dialog"), "Apply change").click();
  };
  const notice = page.getByRole("alert").filter({ hasText: "Some settings were rolled back" });
  await applyFlags("--kube-api-burst=-5");
  await expect(notice).toContainText(/burst/i, slow);
  await expect(notice).toContainText("in effect for “Scheduler flags”");
  await expect(notice).not.toContainText(/E\d{4} |\.go:\d+/);
  await applyFlags("");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(notice).toBeHidden();
  await expect(phaseOf(page)).toHaveText("Ready", slow);
});

test("a rotation shows its stages and waits for a confirmation", async ({ operator: page, cluster: name }) => {
  await page.goto(`${listPath}/${name}/certificates`);
  await button(page, "Rotate service-account key").click();
  await button(page.getByRole("dialog"), "Start rotation").click();
  const progress = page.getByRole("region", { name: "Rotating the service-account key" });
  await expect(progress.locator("[aria-current=step]")).toContainText("Confirm", slow);
  await button(progress, "Confirm rotation").click();
  await button(page.getByRole("dialog"), "Retire the old keys").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(progress).toBeHidden(slow);
});

test("every page fits a phone, and the console lists the cluster", async ({ operator: page, home, cluster: name }) => {
  // Puts the cluster on the first page of events.
  await airfield(home, `cluster update ${name} --label screen=phone`);
  await page.setViewportSize({ width: 360, height: 740 });
  const tabs = ["", "/events", "/logs", "/endpoint", "/certificates", "/settings"].map(
    (tab) => `${listPath}/${name}${tab}`,
  );
  for (const path of [listPath, ...tabs, "/orgs/default/events", "/admin/clusters", "/admin/certificates"]) {
    await page.goto(path);
    await expect(page.getByRole("main").getByText(name, { exact: true }).first()).toBeVisible();
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(360);
  }
});

test("the probes name the store that is down, and metrics name no tenant", async ({ home, request, cluster: name }) => {
  const headers = { authorization: `Bearer ${readFileSync(join(home.dir, "keys/metrics.token"), "utf8")}` };
  const metrics = async () => (await request.get("/metrics", { headers })).text();
  expect(await metrics()).toMatch(/^airfield_clusters\{phase="Ready"\} [1-9]/m);
  expect(await metrics()).not.toContain(name);

  await airfield(home, "service stop valkey");
  try {
    const answer = await request.get("/readyz");
    expect([answer.status(), (await answer.json()).checks]).toEqual([503, { postgres: "ok", valkey: "unreachable" }]);
    expect((await request.get("/healthz")).status()).toBe(200);
    expect(await metrics()).toContain('airfield_dependency_up{dependency="valkey"} 0');
  } finally {
    await airfield(home, "service start valkey");
  }
  await expect.poll(async () => (await request.get("/readyz")).status()).toBe(200);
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
