import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { kubectl, removeFolder, scratchFolder, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { runCli, withJsonOutput } from "./run-cli.ts";

const dir = scratchFolder("charts");
let platform, kubeconfig;

function cli(line, stdin) {
  const env = { AIRFIELD_URL: platform.url, AIRFIELD_TOKEN: platform.token, AIRFIELD_HOME: platform.home };
  return runCli(line.split(" "), env, stdin);
}
const json = withJsonOutput(cli);
const get = async (line) => JSON.parse((await kubectl(kubeconfig, ["get", ...line.split(" "), "-o", "json"])).stdout);

function file(path, text) {
  writeFileSync(join(dir, path), text);
  return join(dir, path);
}

beforeAll(async () => {
  platform = await startPlatform();
  await json("cluster create shop --wait --timeout 5m");
  kubeconfig = (await cli("cluster kubeconfig shop")).stdout;
}, 400_000);
afterAll(async () => {
  await platform?.close();
  removeFolder(dir);
});

it("installs a chart's folder with merged values, previews, replaces, rolls back and deletes it", async () => {
  mkdirSync(join(dir, "web/templates"), { recursive: true });
  file("web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.2.3\n");
  file("web/values.yaml", "data: { own: chart, dropped: chart }\n");
  const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: web }\nimmutable: true\n";
  file("web/templates/map.yaml", `${head}data: {{ toJson .Values.data }}\n`);
  const first = file("first.yaml", "data: { a: first, b: first }");
  const second = file("second.yaml", "data: { b: second, dropped: null }");
  const creation = `bundle create web --chart ${dir}/web --values ${first} --values ${second} -n web --cluster shop`;
  const { previewDigest } = await json(`${creation} --dry-run`);
  await json(`${creation} --preview-digest ${previewDigest} --wait`);
  const installed = { own: "chart", a: "first", b: "second" };
  expect((await get("configmap web -n web")).data).toEqual(installed);
  expect((await cli("bundle get web")).stdout).toMatch(/Chart: +web 1.2.3\n.*Health: /s);

  const update = `bundle update web --values ${first}`;
  const replace = "--replace ConfigMap/web/web";
  expect(await cli(`${update} --dry-run`)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/shop: 1 refused.*\n +refuse +ConfigMap\/web\/web .*immutable/),
    stderr: expect.stringContaining(replace),
  });
  await json(`${update} ${replace} --wait`);
  expect((await get("configmap web -n web")).data.b).toBe("first");
  await json(`bundle rollback web 1 ${replace} --wait`);
  expect((await get("configmap web -n web")).data).toEqual(installed);
  expect((await cli("bundle history web")).stdout).toMatch(/\n3 +web 1.2.3 .* current, rollback to 1\n2 .*\n1 /);

  expect((await cli("bundle delete web --dry-run")).stdout).toMatch(/delete +ConfigMap\/web\/web/);
  expect((await cli("bundle delete web --wait")).stdout).toBe("Deleted bundle web.\n");
}, 300_000);

function definition(plural, fields) {
  const field = { type: "string", description: "What this field is for. ".repeat(40) };
  const properties = Object.fromEntries(Array.from({ length: fields }, (_, index) => [`field${index}`, field]));
  const version = { name: "v1", served: true, storage: true };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.example.test` },
    spec: {
      group: "example.test",
      scope: "Cluster",
      names: { kind: plural.toUpperCase(), singular: `one${plural}`, plural },
      versions: [{ ...version, schema: { openAPIV3Schema: { type: "object", properties } } }],
    },
  };
}

it("applies 16 MiB of CRDs, each nearly as large as etcd takes", async () => {
  const manifest = Array.from({ length: 11 }, (_, index) => JSON.stringify(definition(`kinds${index}`, 1510)))
    .join("\n---\n")
    .padEnd(2 ** 24);
  expect(manifest).toHaveLength(2 ** 24);
  const { clusters } = await json("bundle create crds -f - --cluster shop --wait --timeout 4m", manifest);
  expect(clusters).toMatchObject([{ state: "applied", applied: 11 }]);
  expect(await cli("bundle update crds -f -", `${manifest} `)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("limit of 16 MiB"),
  });
}, 300_000);
