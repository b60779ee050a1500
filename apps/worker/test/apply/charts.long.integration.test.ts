import { startPlatform } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { afterAll, beforeAll, expect, it } from "vitest";
import { createChart } from "./charts.ts";
import { createTenant, definition, manifestOf, namespace, org, removeBundle, untilBundle } from "./tenant.ts";

let platform, shop;

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_DRIFT_INTERVAL: "1h" } });
  shop = await createTenant(platform, "shop");
  await shop.idle();
});
afterAll(async () => {
  shop?.close();
  await platform?.close();
});

const crdPath = (plural) => `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${plural}.example.test`;
const widget = (name) => `{ apiVersion: example.test/v1, kind: Widget, metadata: { name: ${name} } }`;

it("keeps a password that the chart looks up through an upgrade and a reinstall, and its namespace and CRDs for good", async () => {
  const files = {
    "crds/widgets.yaml": manifestOf(definition("Widget")),
    "templates/widget.yaml": `{{ if .Capabilities.APIVersions.Has "example.test/v1/Widget" }}${widget("first")}{{ end }}`,
    "templates/keys.yaml": `{{ $live := lookup "v1" "Secret" .Release.Namespace "keys" }}
apiVersion: v1
kind: Secret
metadata: { name: keys, annotations: { helm.sh/resource-policy: keep, revision: "{{ .Release.Revision }}" } }
data: { password: {{ dig "data" "password" (randAlphaNum 24 | b64enc) $live | quote }} }`,
  };
  const keys = () => shop.get("/api/v1/namespaces/store/secrets/keys");
  const widgetPath = "/apis/example.test/v1/namespaces/store/widgets/first";
  await createChart(platform, "app", files, { namespace: "store" });
  await untilBundle(platform, "app", "applied");
  const { data } = await keys();
  expect((await shop.get(widgetPath)).metadata.labels).toEqual({ "app.kubernetes.io/managed-by": "Helm" });

  await platform.api.bundles.update.mutate({ org, name: "app", values: "a: b" });
  await untilBundle(platform, "app", "applied");
  expect(await keys()).toMatchObject({ data, metadata: { annotations: { revision: "2" } } });

  await removeBundle(platform, "app");
  expect(await shop.get(widgetPath)).toBeUndefined();
  expect(await shop.get(crdPath("widgets"))).toBeDefined();
  await createChart(platform, "app", files, { namespace: "store" });
  await untilBundle(platform, "app", "applied");
  expect(await keys()).toMatchObject({ data, metadata: { annotations: { revision: "1" } } });
});

it("uses a namespace and a CRD of somebody else's or of another chart as they are", async () => {
  await shop.send("POST", "/api/v1/namespaces", namespace("theirs"));
  await shop.send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition("Gadget"));
  const files = { "crds/all.yaml": manifestOf(definition("Gadget"), definition("Gizmo")) };
  for (const name of ["one", "two"]) await createChart(platform, name, files, { namespace: "theirs" });
  for (const name of ["one", "two"]) await untilBundle(platform, name, "applied");
  await shop.sync();
  await shop.idle();
  expect((await shop.get(crdPath("gizmos"))).metadata.annotations["airfield/set"]).toBe("bundle/one");
  for (const name of ["two", "one"]) await removeBundle(platform, name);
  for (const path of ["/api/v1/namespaces/theirs", crdPath("gadgets")]) {
    expect((await shop.get(path)).metadata).not.toHaveProperty("annotations");
  }
  expect(await shop.get(crdPath("gizmos"))).toBeDefined();
});

it("looks up as the author", async () => {
  const rules = [{ level: "Metadata", resources: [{ resources: ["secrets"], resourceNames: ["audited"] }] }];
  const auditPolicy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules };
  await platform.api.clusters.update.mutate({ ...shop.ref, spec: { auditPolicy } });
  await platform.ready("shop");
  const author = await addPerson(platform, { org, role: "member" });
  const files = { "templates/a.yaml": '# {{ lookup "v1" "Secret" "kube-system" "audited" }}' };
  await createChart(author, "reader", files);
  await untilBundle(platform, "reader", "applied");
  const readers = shop.writes().flatMap(({ objectRef, user }) => (objectRef?.name === "audited" ? user.username : []));
  expect(new Set(readers)).toEqual(new Set([`airfield:${author.email}`]));
});
