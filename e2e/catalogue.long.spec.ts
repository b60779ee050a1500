import { accessibilityFaults } from "./support/accessibility.ts";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

const manifestOf = (name: string): string => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n`;

test("an operator adds a CNI, a cluster chooses it, and an entry is enforced and let go", async ({
  operator: page,
  home,
}) => {
  const dialog = page.getByRole("dialog");
  const press = (name: string): Promise<void> => dialog.getByRole("button", { name, exact: true }).click();
  await page.goto("/admin/catalogue");
  await expect(page.getByRole("row", { name: /Flannel/ })).toContainText("Not fetched yet");
  await page.getByRole("button", { name: "Add entry" }).click();
  await dialog.getByRole("textbox", { name: "Name", exact: true }).fill("net");
  await dialog.getByRole("checkbox", { name: "It is a CNI" }).check();
  await dialog.getByRole("radio", { name: "Plain YAML" }).check();
  await dialog.getByRole("textbox", { name: "Manifests" }).fill(manifestOf("net"));
  await press("Preview");
  await press("Save");
  await expect(page.getByRole("heading", { name: "net", level: 1 })).toBeVisible();
  await airfield(home, "admin catalogue create agent --policy enforced -f -", manifestOf("agent"));

  await page.goto("/orgs/default/clusters");
  await page.getByRole("button", { name: "Create cluster" }).first().click();
  await dialog.getByRole("textbox", { name: "Name", exact: true }).fill("chooser");
  await dialog.getByRole("combobox", { name: "CNI" }).selectOption("net");
  await expect(dialog).toContainText("--cni net");
  await dialog.getByText("From the catalogue").click();
  await press("Create cluster");
  await page.getByRole("link", { name: "Add-ons" }).click();
  await expect(page.getByRole("row", { name: /Catalogue entry net/ })).toContainText("Applied", { timeout: 120_000 });

  await page.goto("/admin/catalogue/agent");
  await expect(page.getByRole("row", { name: /default\/chooser/ })).toContainText("Applied");
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole("button", { name: "Change" }).click();
  await dialog.getByRole("combobox", { name: "Policy" }).selectOption("optional");
  await press("Preview");
  await expect(dialog).toContainText(/Its objects are removed from clusters? default\/chooser/);
  await press("Save");
  await expect(page.getByRole("row", { name: /default\/chooser/ })).toBeHidden();

  await page.goto("/orgs/default/clusters/chooser/addons");
  await page.getByRole("combobox", { name: "CNI" }).selectOption("none");
  await page.getByRole("combobox", { name: "agent" }).selectOption("true");
  await page.getByRole("button", { name: "Preview change" }).click();
  await expect(dialog).toContainText("Pods lose their network");
  await expect(dialog).toContainText("--addon agent=true");
  await press("Apply change");
  await expect(dialog).toBeHidden();
  const { spec } = await airfieldJson(home, "cluster get chooser");
  expect(spec.addons).toMatchObject({ cni: "none", catalogue: { agent: true } });

  await page.goto("/admin/catalogue/net");
  await page.getByRole("button", { name: "Delete" }).click();
  await dialog.getByRole("textbox").fill("net");
  await press("Delete entry");
  await expect(page.getByRole("row", { name: /Flannel/ })).toBeVisible();
  await expect(page.getByRole("link", { name: "net", exact: true })).toBeHidden();
  await airfield(home, "cluster delete chooser --yes --wait");
  await airfield(home, "admin catalogue delete agent");
});
