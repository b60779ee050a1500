import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";
import { button, listPath } from "./support/portal.ts";

const overtaken = "Someone else changed this while the form was open";
const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}";

test("a cluster's forms keep what others changed, and apply only what they previewed", async ({
  operator: page,
  home,
}) => {
  await airfield(home, "cluster create edited --asleep --protect --label net=calico --allow-cidr 192.0.2.0/24");
  const bundle = (name: string) =>
    home.cli(["bundle", "create", name, "-l", "net=calico", "-f", "-"], { stdin: configMap });
  const stored = () => airfieldJson(home, "cluster get edited");
  const dialog = page.getByRole("dialog");
  await bundle("calico");

  await page.goto(`${listPath}/edited/settings`);
  await page.getByLabel("Labels").fill("net=calico\nteam=web");
  await page.getByLabel("Time zone").fill("Asia/Tokyo");
  await airfield(home, "cluster update edited --label tier=gold --time-zone Europe/Berlin --replicas 2");
  await expect(page.getByLabel("API server replicas")).toHaveValue("2");
  await button(page, "Preview change").click();
  await expect(page.getByText("Someone else set this to “Europe/Berlin”")).toBeVisible();
  await button(page, "Preview change").click();
  await button(dialog, "Apply change").click();
  await expect(dialog).toBeHidden();
  expect(await stored()).toMatchObject({
    labels: { net: "calico", team: "web", tier: "gold" },
    spec: { timeZone: "Asia/Tokyo", replicas: 2 },
  });

  await page.goto(listPath);
  await page.getByRole("button", { name: /^Apply/ }).click();
  await dialog.getByLabel("Manifest").fill("{apiVersion: airfield/v1, kind: Cluster, metadata: {name: edited}}");
  await button(dialog, "Preview").click();
  const consequences = dialog.getByRole("list", { name: "Consequences" });
  await expect(consequences).toHaveText(/Bundle calico no longer.*deletion is lifted.*any address/);
  await bundle("calico-policies");
  await button(dialog, "Apply").click();
  await expect(button(dialog, "Preview again")).toBeVisible();
  expect((await stored()).spec.deletion.protected).toBe(true);
  await button(dialog, "Preview again").click();
  await expect(consequences).toContainText("Bundle calico-policies no longer applies");
  await button(dialog, "Cancel").click();

  await page.goto("/orgs/default/bundles/calico");
  await button(page, "Change").click();
  await dialog.getByLabel("Manifests").fill(configMap);
  await button(dialog, "Preview").click();
  await expect(button(dialog, "Save and apply")).toBeEnabled();
  await airfield(home, "bundle update calico --selector team=web");
  await button(dialog, "Save and apply").click();
  await expect(dialog).toContainText(overtaken);
  await expect(dialog.getByLabel("Labels", { exact: true })).toHaveValue("team=web");
  await expect(dialog.getByLabel("Manifests")).toHaveValue(configMap);
  await dialog.getByLabel("Labels", { exact: true }).fill("team=data");
  await button(dialog, "Preview").click();
  await expect(consequences).toHaveText("Its objects are removed from cluster edited.");
  await button(dialog, "Save and apply").click();
  await expect(dialog).toBeHidden();
  expect((await airfieldJson(home, "bundle get calico")).selector).toEqual({ team: "data" });
  await button(page, "Change").click();
  await dialog.getByLabel("Labels", { exact: true }).fill("team=web");
  await button(dialog, "Preview").click();
  await expect(consequences).toHaveText("It is newly applied to cluster edited.");
  await button(dialog, "Save and apply").click();
  await expect(dialog).toBeHidden();

  await button(page, "Roll back to revision 1").click();
  await expect(button(dialog, "Roll back")).toBeEnabled();
  await airfield(home, "bundle update calico -f -", configMap);
  await button(dialog, "Roll back").click();
  await button(dialog, "Preview again").click();
  await button(dialog, "Roll back").click();
  await expect(dialog).toBeHidden();

  await airfield(home, "cluster update edited --no-protect");
  await airfield(home, "cluster delete edited --wait");
  for (const name of ["calico", "calico-policies"]) await airfield(home, `bundle delete ${name} --wait`);
});

test("an operator's forms do not undo a newer price or a pool", async ({ operator: page, home }) => {
  const dialog = page.getByRole("dialog");
  await airfield(home, "admin plan create edited --replica-hour 1");
  await page.goto("/admin/plans");
  await button(page, "Actions for edited").click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  await dialog.getByLabel("Clusters", { exact: true }).fill("5");
  await airfield(home, "admin plan update edited --replica-hour 2");
  await button(dialog, "Save").click();
  await expect(dialog).toContainText(overtaken);
  await expect(dialog.getByLabel("Price of a replica-hour")).toHaveValue("2.00");
  const sent = page.waitForRequest(/admin\.plans\.update/);
  await button(dialog, "Save").click();
  expect((await sent).postData()).not.toContain("replicaHourMicros");
  await expect(page.getByRole("row", { name: /edited.*5.*2\.00 USD/ })).toBeVisible();
  await airfield(home, "admin plan delete edited");

  await page.goto("/admin/pool");
  await button(page, "Add pool").click();
  await airfield(home, "admin pool set 1");
  await dialog.getByLabel("Size").fill("0");
  await button(dialog, "Save").click();
  await expect(dialog).toContainText("exists already, with a size of 1");
  await airfield(home, "admin pool set 0 --wait");
});
