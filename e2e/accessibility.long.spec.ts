import { startReceiver } from "@airfield/testkit/billing";
import type { Page } from "@playwright/test";
import { accessibilityFaults, portalRoutes } from "./support/accessibility.ts";
import { airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

// A trace of fifty pages is slow to record, and the failure names the element anyway.
test.use({
  trace: "off",
  homeSettings: { AIRFIELD_SIGN_UP: "open", AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.0/8" },
});

const cluster = "/orgs/default/clusters/shop";
const strangersRoutes = ["/sign-in", "/sign-up", "/forgot-password", "/invitation", "/set-password"];
const redirects = ["/", "/orgs/[org]"];
// The address of each part of a route that takes a parameter or a token. Longer routes come first.
let addresses: Record<string, string>;
let receiver;

test.beforeAll(async ({ home, operatorCookies: _passwordIsSet }) => {
  test.setTimeout(180_000);
  const json = (line: string, stdin?: string) => airfieldJson(home, line, stdin);
  const linkOf = ({ url }) => url.slice(home.url.length);
  receiver = await startReceiver();
  await json("cluster create shop --label team=web --wait");
  const [region, datastore, rollout, invitation, password] = await Promise.all([
    json("admin region get local"),
    json("admin datastore get local"),
    json("cluster create old --version 1.33 --asleep --wait").then(() => json("admin rollout start --version 1.34")),
    json("invitation create guest@example.test"),
    json("admin user password-link"),
    json("backup create shop --wait"),
    json("bundle create settings --cluster shop -f -", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}"),
    json("apikey create ci --role member"),
    json(`hook create --url ${receiver.url}`),
    json("admin plan create starter --clusters 5 --replica-hour 0.05"),
  ]);
  addresses = {
    "/orgs/[org]/clusters/[name]": cluster,
    "/orgs/[org]/bundles/[name]": "/orgs/default/bundles/settings",
    "/orgs/[org]": "/orgs/default",
    "/admin/catalogue/[name]": "/admin/catalogue/cilium",
    "/admin/regions/[id]": `/admin/regions/${region.id}`,
    "/admin/datastores/[id]": `/admin/datastores/${datastore.id}`,
    "/admin/rollouts/[id]": `/admin/rollouts/${rollout.id}`,
    "/invitation": linkOf(invitation),
    "/set-password": linkOf(password),
  };
});

test.afterAll(() => receiver?.stop());

async function check(page: Page, route: string): Promise<void> {
  const [part, address] = Object.entries(addresses).find(([start]) => route.startsWith(start)) ?? ["", ""];
  const path = address + route.slice(part.length);
  expect(path, "a page whose parameters have no example in `addresses`").not.toContain("[");
  expect((await page.goto(path))?.status(), route).toBe(200);
  await expect(page.getByRole("heading", { level: 1 }), route).toBeVisible();
  await expect(page).toHaveURL(redirects.includes(route) ? "/orgs/default/clusters" : path);
  expect.soft(await accessibilityFaults(page), route).toEqual([]);
  await expect(page.getByText(/could not be loaded|There is no such|This link (is|no)/), route).toHaveCount(0);
}

test("the pages for strangers pass axe", async ({ page }) => {
  expect(portalRoutes()).toEqual(expect.arrayContaining(strangersRoutes));
  for (const route of strangersRoutes) await check(page, route);
});

test("every other page passes axe, in light and dark and on a phone", async ({ operator: page }) => {
  test.setTimeout(480_000);
  for (const route of portalRoutes()) if (!strangersRoutes.includes(route)) await check(page, route);
});

test("dialogs pass axe, and the check sees what is wrong", async ({ operator: page }) => {
  const dialogs = [
    ["/orgs/default/clusters", "Create cluster"],
    [cluster, "Download kubeconfig"],
    ["/orgs/default/bundles", "Add a bundle"],
    ["/admin/regions", "Add region"],
    [addresses["/admin/datastores/[id]"], "Move default/shop"],
  ];
  for (const [path, name] of dialogs) {
    await page.goto(path);
    await page.getByRole("button", { name, exact: true }).click();
    for (const section of await page.getByRole("dialog").locator("summary").all()) await section.click();
    expect.soft(await accessibilityFaults(page), name).toEqual([]);
  }

  await page.getByRole("dialog").evaluate((dialog) => {
    dialog.insertAdjacentHTML("beforeend", '<button></button><p style="color: #444">Too dim in the dark</p>');
  });
  expect(await accessibilityFaults(page)).toEqual(
    expect.arrayContaining([expect.stringMatching(/^button-name/), expect.stringMatching(/dark: color-contrast/)]),
  );
});
