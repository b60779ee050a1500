import { expect, test } from "./support/fixtures.ts";

const manifest = `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
---
apiVersion: absent.example.test/v1
kind: Thing
metadata: {name: unknown}
`;

test("a bundle is previewed and added in the portal, shows each object's result live, and is deleted", async ({
  operator: page,
  home,
  cluster,
}) => {
  await page.goto(`/orgs/default/clusters/${cluster}/addons`);
  await expect(page.getByRole("row", { name: /CoreDNS.*no nodes.* Applied Progressing/ })).toBeVisible();

  await page.getByRole("button", { name: "Add a bundle" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name", { exact: true }).fill("cni");
  await dialog.getByLabel("Manifests").fill(manifest);
  await dialog.getByRole("button", { name: "Preview" }).click();
  await expect(dialog.getByRole("list", { name: `Changes in ${cluster}` })).toContainText(
    /Refused Thing.*Make ConfigMap/,
  );
  await dialog.getByRole("button", { name: "Add and apply" }).click();
  await expect(page.getByRole("row", { name: /Bundle cni.*Failed Health unknown 1 of 2/ })).toBeVisible();
  await page.getByRole("button", { name: "Bundle cni" }).click();
  await expect(dialog.getByRole("row", { name: /Thing unknown.*Add its CRD.*Rejected/ })).toBeVisible();

  const corrected = await home.cli(["bundle", "update", "cni", "-f", "-", "--wait"], {
    stdin: manifest.split("---")[0],
  });
  expect(corrected.code, corrected.stderr).toBe(0);
  await expect(dialog.getByText("No object needs attention.")).toBeVisible();

  await page.goto("/orgs/default/bundles");
  await page.getByRole("link", { name: "cni" }).click();
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(dialog.getByRole("alert")).toHaveText("1 object would be deleted.");
  await dialog.getByLabel("Type cni to confirm").fill("cni");
  await dialog.getByRole("button", { name: "Delete bundle" }).click();
  await expect(page.getByText("Bundle cni has been deleted")).toBeVisible();
});
