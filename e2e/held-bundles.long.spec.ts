import { accessibilityFaults } from "./support/accessibility.ts";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";
import { button } from "./support/portal.ts";

function configMap(index: number): string {
  const head = `---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: m${index}}\ndata:\n  text: `;
  return `${head.padEnd(2 ** 19 - 1, "x")}\n`;
}

test("a key uploads a bundle of 16 MiB, which is listed before the key is revoked and held afterwards", async ({
  operator: page,
  home,
  request,
}) => {
  const { token } = await airfieldJson(home, "apikey create pipeline --role member");
  const manifest = Array.from({ length: 32 }, (_, index) => configMap(index)).join("");
  const created = await request.post("/api/v1/orgs/default/bundles", {
    headers: { authorization: `Bearer ${token}` },
    data: { name: "cni", selector: { network: "own" }, manifest },
  });
  expect(await created.json()).toMatchObject({ objects: 32, held: null });
  expect(await airfield(home, "apikey revoke pipeline --dry-run")).toMatch(/held.*\n +airfield bundle update cni/);

  await page.goto("/orgs/default/api-keys");
  await button(page, "Revoke pipeline").click();
  await expect(page.getByRole("dialog")).toContainText("This bundle will be held");
  await expect(page.getByRole("dialog").getByRole("link", { name: "default/cni" })).toBeVisible();
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(page, "Revoke").click();
  await expect(page.getByRole("dialog")).toBeHidden();

  await page.goto("/orgs/default/bundles/cni");
  await expect(page.getByText("the API key pipeline, was revoked")).toBeVisible();
  await airfield(home, "bundle delete cni");
});
