import { kubectl } from "@airfield/testkit";
import { packChart, serveCharts } from "@airfield/testkit/charts";
import type { Locator, Page } from "@playwright/test";
import { accessibilityFaults } from "./support/accessibility.ts";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";
import { button, slow } from "./support/portal.ts";

test.use({ trace: "off", homeSettings: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.0/8" } });

const bundlesPath = "/orgs/default/bundles";

const configMap = (name: string, value = "a"): string =>
  `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}}, data: {key: "${value}"}}`;
const agent = (tier: string): string => `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {tier: ${tier}}}
  template:
    metadata: {labels: {tier: ${tier}}}
    spec: {containers: [{name: agent, image: registry.example.test/agent:1}]}`;
const claim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: orders}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`;
const documents = (...objects: string[]): string => objects.join("\n---\n");

const changesOf = (dialog: Locator): Locator => dialog.getByRole("list", { name: /^Changes in/ }).getByRole("listitem");
const stateOf = (page: Page): Locator => page.getByRole("status", { name: "State" });

async function chooseFile(page: Page, label: string, name: string, buffer: Buffer): Promise<void> {
  const chooser = page.waitForEvent("filechooser");
  await button(page, label).click();
  await (await chooser).setFiles({ name, mimeType: "application/octet-stream", buffer });
}

async function expectAccessible(page: Page, state: string): Promise<void> {
  expect.soft(await accessibilityFaults(page), state).toEqual([]);
}

test("a chart is refused in Helm's words, installed, upgraded with its values kept, and rolled back", async ({
  operator: page,
  home,
  cluster,
}) => {
  const settings = `apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  pods: {{ required "Set pods to the range in spec.replicas" .Values.pods | quote }}
  version: {{ .Chart.Version }}`;
  const first = await packChart("shop", "1.0.0", {
    "templates/a.yaml": settings,
    "templates/b.yaml": configMap("old"),
  });
  const second = await packChart("shop", "1.1.0", { "templates/a.yaml": settings });
  const login = `Basic ${btoa("reader:open sesame")}`;
  const repository = await serveCharts([first, second], ({ headers }) =>
    headers.get("authorization") === login ? undefined : new Response(null, { status: 401 }),
  );
  const kubeconfig = await airfield(home, `cluster kubeconfig ${cluster}`);
  const data = async () =>
    (await kubectl(kubeconfig, "get configmap shop -n web -o jsonpath={.data}".split(" "))).stdout;
  const [pods] = (await airfieldJson(home, `cluster get ${cluster}`)).spec.network.podCidrs;
  const dialog = page.getByRole("dialog");
  try {
    await page.goto(bundlesPath);
    await button(page, "Add a bundle").click();
    await dialog.getByLabel("Name", { exact: true }).fill("shop");
    await dialog.getByLabel("Apply to").selectOption(cluster);
    await dialog.getByRole("radio", { name: "Chart by URL" }).check();
    await dialog.getByLabel("Chart URL").fill(`${repository.url}/shop`);
    await dialog.getByLabel("Version", { exact: true }).fill("1.0.0");
    await dialog.getByLabel("Namespace").fill("web");
    await button(dialog, "Preview").click();
    await expect(dialog.getByLabel("Chart URL")).toHaveAccessibleDescription(/401/);
    await expect(dialog.getByLabel("Chart URL")).toBeFocused();

    await dialog.getByText("Credentials").click();
    await dialog.getByLabel("Username").fill("reader");
    await dialog.getByLabel("Password or token").fill("open sesame");
    await button(dialog, "Preview").click();
    await expect(dialog.getByRole("alert")).toContainText(/a\.yaml.*Set pods to the range in spec\.replicas/s, slow);
    await dialog.getByText("Cluster facts").click();
    await expect(dialog.getByText("<<cluster.podCidr>>")).toBeVisible();
    await expect(dialog).not.toContainText("open sesame");
    await expectAccessible(page, "refused chart");

    await dialog.getByLabel("Values", { exact: true }).fill("pods: <<cluster.podCidr>>");
    await button(dialog, "Preview").click();
    await expect(changesOf(dialog).filter({ hasText: "ConfigMap web/shop" })).toContainText("Make", slow);
    await expectAccessible(page, "preview of a chart");
    await button(dialog, "Add and apply").click();
    await expect(page).toHaveURL(`${bundlesPath}/shop`, slow);
  } finally {
    await repository.close();
  }
  await expect(stateOf(page)).toHaveText("Applied Healthy", slow);
  expect(JSON.parse(await data())).toEqual({ pods, version: "1.0.0" });

  await button(page, "Change").click();
  await expect(dialog.getByLabel("Values", { exact: true })).toBeEmpty();
  await dialog.getByRole("radio", { name: "Chart archive" }).check();
  await chooseFile(page, "Choose an archive", "shop-1.1.0.tgz", second.archive);
  await expect(dialog).toContainText("bundle update shop --chart shop-1.1.0.tgz --org default");
  await expectAccessible(page, "archive");
  await button(dialog, "Preview").click();
  await expect(changesOf(dialog)).toHaveText(
    [/^Delete ConfigMap web\/old/, /^Change ConfigMap web\/shop.*version/],
    slow,
  );
  await expectAccessible(page, "preview of an upgrade");
  await button(dialog, "Save and apply").click();
  await expect.poll(data, slow).toBe(JSON.stringify({ pods, version: "1.1.0" }));

  await button(page, "Roll back to revision 1").click();
  await expect(dialog).toContainText("Chart shop 1.1.0 → Chart shop 1.0.0", slow);
  await expect(dialog).toContainText("bundle rollback shop 1 --org default");
  await button(dialog, "Roll back").click();
  await expect(page.getByRole("listitem").filter({ hasText: "Current" })).toContainText(
    /Revision 3.*Rolled back to 1/,
    slow,
  );
  await expect.poll(data, slow).toBe(JSON.stringify({ pods, version: "1.0.0" }));
  await expect(stateOf(page)).toHaveText("Applied Healthy", slow);
  await expectAccessible(page, "healthy bundle");
});

test("an object is replaced only once that is confirmed, and a claim is deleted only when asked", async ({
  operator: page,
  home,
  cluster,
}) => {
  const kubeconfig = await airfield(home, `cluster kubeconfig ${cluster}`);
  const read = async (line: string) => (await kubectl(kubeconfig, `get --ignore-not-found ${line}`.split(" "))).stdout;
  const tier = () => read("daemonset agent -o jsonpath={.spec.selector.matchLabels.tier}");
  const dialog = page.getByRole("dialog");
  await airfield(home, `bundle create agent --cluster ${cluster} -f - --wait`, documents(agent("one"), claim));

  await page.goto(`${bundlesPath}/agent`);
  await button(page, "Change").click();
  await dialog.getByLabel("Manifests", { exact: true }).fill(documents(agent("two"), claim));
  await button(dialog, "Preview").click();
  await expect(changesOf(dialog)).toHaveText([/^Refused DaemonSet default\/agent/], slow);
  await expectAccessible(page, "refused preview");
  await dialog.getByLabel("Replace DaemonSet/default/agent").check();
  await button(dialog, "Preview again").click();
  await expect(dialog.getByRole("alert")).toHaveText("1 object would be replaced.", slow);
  await expect(dialog).toContainText("--replace DaemonSet/default/agent");
  expect(await tier()).toBe("one");
  await button(dialog, "Save and apply").click();
  await expect.poll(tier, slow).toBe("two");

  await airfield(home, "bundle update agent -f -", documents(agent("three"), claim));
  await expect(page.getByText(`It cannot be applied in ${cluster}`)).toBeVisible(slow);
  await expect(button(page, "Replace DaemonSet default/agent")).toBeVisible();
  await expectAccessible(page, "failed bundle");
  await button(page, "Replace DaemonSet default/agent").click();
  await expect(dialog.getByRole("alert")).toHaveText("1 object would be replaced.", slow);
  await expectAccessible(page, "replacement");
  await button(dialog, "Replace and apply").click();
  await expect.poll(tier, slow).toBe("three");

  await button(page, "Delete").click();
  await expect(changesOf(dialog)).toHaveText([/^Delete DaemonSet/, /^Keep PersistentVolumeClaim/], slow);
  await expectAccessible(page, "deletion");
  await dialog.getByLabel("Also delete its volume claims").check();
  await expect(dialog.getByRole("alert")).toHaveText("2 objects would be deleted.", slow);
  await dialog.getByLabel("Type agent to confirm").fill("agent");
  await button(dialog, "Delete bundle").click();
  await expect(page.getByText("Bundle agent has been deleted")).toBeVisible(slow);
  expect(await read("pvc orders")).toBe("");
  await expectAccessible(page, "deleted bundle");
});

test("megabytes stay out of the text box, and one object among 2,000 is found in the preview", async ({
  operator: page,
  home,
  cluster,
}) => {
  const large = documents(...Array.from({ length: 2000 }, (_, index) => configMap(`c${index}`, "x".repeat(2500))));
  const dialog = page.getByRole("dialog");
  await airfield(home, `bundle create many --cluster ${cluster} -f - --wait`, configMap("leaves"));
  await page.goto(`${bundlesPath}/many`);
  await button(page, "Change").click();
  const manifests = dialog.getByRole("textbox", { name: "Manifests" });
  await manifests.fill("{apiVersion: v1, kind: Pod, metadata: {}}");
  await button(dialog, "Preview").click();
  await expect(manifests).toHaveAccessibleDescription(/^metadata\.name: .*\(line 1\)$/);
  await page.context().grantPermissions(["clipboard-write"]);
  await page.evaluate((text) => navigator.clipboard.writeText(text), large);
  await manifests.press("ControlOrMeta+V");
  await button(dialog, "Remove Pasted text").click();

  await chooseFile(page, "Choose a file of manifests", "huge.yaml", Buffer.alloc(17 * 1024 ** 2, "a"));
  await expect(dialog.getByText("larger than the limit of 16 MiB")).toBeVisible();
  await chooseFile(page, "Choose a file of manifests", "many.yaml", Buffer.from(large));
  await expect(dialog.getByRole("group", { name: "Manifests" })).toContainText(/many\.yaml4\.9 MiB/);
  await expect(manifests).toHaveCount(0);
  await expectAccessible(page, "large file");

  await button(dialog, "Preview").click();
  await expect(changesOf(dialog).first()).toContainText("Delete ConfigMap default/leaves", slow);
  await expect(changesOf(dialog).last()).toContainText("50 of 2001");
  await expectAccessible(page, "long preview");
  await dialog.getByRole("searchbox").fill("c1999");
  await dialog.getByRole("searchbox").press("Enter");
  await expect(changesOf(dialog)).toHaveText(["Make ConfigMap default/c1999"]);
  await button(dialog, "Cancel").click();
  expect((await airfieldJson(home, "bundle get many")).revision).toBe(1);
});

test("the add-ons page names the Helm hook and the finalizer that hold a bundle up, and skips the hook", async ({
  operator: page,
  home,
  cluster,
}) => {
  // The cluster has no nodes, so the Job never ends.
  const hook = `apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: pre-install}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: registry.example.test/a:1}]}}}`;
  const guarded = "{apiVersion: v1, kind: ConfigMap, metadata: {name: guarded, finalizers: [example.test/guard]}}";
  const dialog = page.getByRole("dialog");
  const row = page.getByRole("row", { name: /^Bundle hooked/ });
  await airfield(home, `bundle create hooked --cluster ${cluster} -f -`, documents(hook, guarded));
  await page.goto(`/orgs/default/clusters/${cluster}/addons`);
  await expect(row).toContainText("Waiting for the pre-install Helm hook Job default/migrate", slow);
  await expectAccessible(page, "awaited hook");
  await button(row, "Bundle hooked").click();
  await expect(dialog.getByRole("row", { name: /Job default\/migrate Helm hook/ })).toBeVisible();
  await expectAccessible(page, "objects");
  await button(dialog, "Close").click();
  await button(row, "Skip the hook…").click();
  await button(dialog, "Skip the hook").click();
  await expect(row).toHaveAccessibleName(/Applied Healthy/, slow);

  await airfield(home, "bundle delete hooked --yes");
  await expect(row).toContainText("example.test/guard", slow);
  await row.getByRole("link", { name: "Open the bundle" }).click();
  await expect(stateOf(page)).toHaveText("Deleting");
  await expectAccessible(page, "blocked removal");
});
