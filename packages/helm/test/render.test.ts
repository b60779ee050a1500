import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { precedesRelease } from "../src/index.ts";
import { chartOf, chartYaml, crd, refusal, render, showing, standInApi } from "./charts.ts";

describe("rendering with the real Helm", () => {
  it("gives what helm install would send, and takes what Helm takes", async () => {
    const hook = "apiVersion: v1\nkind: Secret\nmetadata: { name: keys, annotations: { helm.sh/hook: pre-install } }";
    const { objects, shown } = await render(
      {
        "Chart.yaml": chartYaml("shop", "dependencies: [{ name: extra, version: 1.0.0, condition: extra.enabled }]"),
        "charts/extra-1.0.0.tgz": await chartOf({ "Chart.yaml": chartYaml("extra"), "crds/a.yaml": crd("Extra") }),
        "crds/all.yaml": `---\n${crd("Till")}\n--- # second\n${crd("Mall", "Cluster")}\n---\n`,
        "templates/empty.yaml": "# nothing\n---\n---\n",
        "templates/hook.yaml": hook,
        "templates/keys.yaml": `apiVersion: v1\nkind: Secret\nmetadata:\n  name: first\n  name: keys\n  finalizers: [\n"a/b"\n]\ndata:\n  none:\n`,
        "templates/own.yaml": `apiVersion: v1\nkind: List\nitems:\n- { apiVersion: shop.example.test/v1, kind: Mall, metadata: { name: a }, mode: 0644, open: yes }`,
        ...showing({
          release: "pick .Release `Name` `Namespace` `IsInstall` `Revision`",
          version: ".Capabilities.KubeVersion.Version",
          has: "list (.Capabilities.APIVersions.Has `shop.example.test/v1/Till`) (.Capabilities.APIVersions.Has `batch/v1`)",
          own: "lookup `shop.example.test/v1` `Till` `store` `a`",
          text: ".Values.text | b64enc",
        }),
      },
      { api: standInApi(), values: { extra: { enabled: false }, text: "a\u0085\u007f\u2028😀" } },
    );
    expect(shown).toEqual({
      release: { Name: "shop", Namespace: "store", IsInstall: true, Revision: 1 },
      version: "v1.33.4",
      has: [true, false],
      own: {},
      text: Buffer.from("a\u0085\u007f\u2028😀").toString("base64"),
    });
    expect(objects.map(({ kind }) => kind).join(" ")).toBe(
      "Namespace CustomResourceDefinition CustomResourceDefinition Secret ConfigMap Mall Secret",
    );
    expect(objects.filter(precedesRelease).map(({ metadata }) => metadata.annotations)).toEqual(
      Array(3).fill({ "helm.sh/resource-policy": "keep" }),
    );
    const marks = {
      labels: { "app.kubernetes.io/managed-by": "Helm" },
      annotations: { "meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "store" },
    };
    expect(objects[3]).toMatchObject({ metadata: { name: "keys", namespace: "store", ...marks }, data: { none: "" } });
    expect(objects[5]).toMatchObject({ mode: 0o644, open: true });
    expect(objects[5].metadata).toEqual({ name: "a", ...marks });
    expect(objects[6].metadata).toEqual({
      name: "keys",
      namespace: "store",
      annotations: { "helm.sh/hook": "pre-install" },
    });
  });

  it("renders an upgrade with its revision, and lets it look up what the install made", async () => {
    const secret = { apiVersion: "v1", kind: "Secret", data: { password: "b2xk" } };
    const { shown, objects } = await render(
      {
        "templates/hook.yaml":
          "apiVersion: batch/v1\nkind: Job\nmetadata: { generateName: move-, annotations: { helm.sh/hook: pre-upgrade } }",
        ...showing({
          release: "pick .Release `Namespace` `IsUpgrade` `Revision`",
          password: "(lookup `v1` `Secret` `store` `keys`).data.password",
        }),
      },
      { revision: 4, api: standInApi({ "/api/v1/namespaces/store/secrets/keys": secret }) },
    );
    expect(shown).toEqual({ release: { Namespace: "store", IsUpgrade: true, Revision: 4 }, password: "b2xk" });
    expect(objects.at(-1).metadata.name).toMatch(/^move-\w{5}$/);
  });

  it("reads no file and dials no server that a schema names, in a subchart either", async () => {
    const dir = mkdtempSync(join(tmpdir(), "airfield-schema-"));
    const rejectsAll = '{ "not": {} }';
    writeFileSync(join(dir, "schema.json"), rejectsAll);
    let requests = 0;
    const server = createServer((_, response) => response.end(rejectsAll, () => requests++));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => {
      server.close();
      rmSync(dir, { recursive: true });
    });
    const url = `http://127.0.0.1:${server.address().port}/schema`;
    const subchart = (name: string, schema: object, more = {}) =>
      chartOf({ "Chart.yaml": chartYaml(name), "values.schema.json": JSON.stringify(schema), ...more });

    const error = await refusal({
      "values.yaml": "size: large",
      "values.schema.json": JSON.stringify({
        allOf: [{ $ref: `file://${dir}/schema.json` }, { $ref: `${dir}/schema.json` }, { $ref: "#/default" }],
        default: { $ref: url },
        properties: { size: { $ref: "#/$defs/size" } },
        $defs: { size: { type: "integer" } },
      }),
      "charts/plain/Chart.yaml": chartYaml("plain"),
      "charts/plain/x/../values.schema.json": JSON.stringify({ $id: url, $ref: "other" }),
      "charts/a.tgz": await subchart(
        "a",
        { $schema: url },
        { "charts/b.tgz": await subchart("b", { $dynamicRef: url }) },
      ),
    });
    expect(error.message).toBe(
      "chart: values don't meet the specifications of the schema(s) in the following chart(s):\nshop:\n- at '/size': got string, want integer",
    );
    expect(requests).toBe(0);
  });

  it.each([
    ["memory", '{{ repeat 900000000 "x" | len }}', {}, "takes more than 512 MiB of memory"],
    ["time", "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}", { renderMs: 200 }, "more than 0.2 s"],
    ["output", '# {{ repeat 9000 "x" }}', { outputBytes: 8192 }, "renders to more than 8 KiB"],
  ])("stops a chart at the limit of %s", async (_, template, limits, message) => {
    expect((await refusal({ "templates/a.yaml": template }, { limits })).summary).toContain(message);
  });
});
