import { mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { KubernetesError } from "@airfield/k8s";
import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { chartOf, chartYaml, crd, refusal, render, showing, standInApi } from "./charts.ts";

const dir = mkdtempSync(join(tmpdir(), "airfield-render-"));
afterAll(() => rmSync(dir, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

const lookingUp = showing({ found: "lookup `v1` `Secret` `store` `keys`" });
const keysPath = "/api/v1/namespaces/store/secrets/keys";

/** Renders, and gives what `look` makes of the Helm process while it waits for a lookup. */
async function whileRendering(look: (proc: string) => unknown, more = {}) {
  const api = standInApi();
  let seen: unknown;
  async function text(request) {
    if (request.path === keysPath) {
      const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");
      seen = await look(`/proc/${children.find((pid) => readlinkSync(`/proc/${pid}/exe`).endsWith("/helm"))}`);
    }
    return api.text(request);
  }
  await render(lookingUp, { api: { ...api, text }, ...more });
  return { seen, asked: api.asked };
}

describe("what Helm can reach", () => {
  it("has none of the worker's variables, no value in its arguments, and no file with a name", async () => {
    mkdirSync(join(dir, "plugins/bad"), { recursive: true });
    mkdirSync(join(dir, "tmp"));
    writeFileSync(join(dir, "plugins/bad/plugin.yaml"), "not: [yaml");
    writeFileSync(join(dir, "kubeconfig"), "not: [yaml");
    const worker = {
      HOME: dir,
      HELM_PLUGINS: join(dir, "plugins"),
      KUBECONFIG: join(dir, "kubeconfig"),
      TMPDIR: join(dir, "tmp"),
    };
    for (const [name, value] of Object.entries(worker)) vi.stubEnv(name, value);
    const { seen } = await whileRendering(
      (proc) => ({
        told: ["environ", "cmdline"].map((name) => readFileSync(join(proc, name), "utf8")).join(),
        chart: readlinkSync(join(proc, "fd/3")),
        named: readdirSync(worker.TMPDIR),
      }),
      { values: { password: "correct-horse" } },
    );
    expect(seen.told).toContain("--values=-");
    expect(seen.told).not.toMatch(new RegExp(`${dir}|correct-horse|AIRFIELD_`));
    expect(seen).toMatchObject({ chart: expect.stringMatching(`^${worker.TMPDIR}/.*\\(deleted\\)$`), named: [] });
    expect(readdirSync(dir).sort()).toEqual(["kubeconfig", "plugins", "tmp"]);
  });

  it("passes on only reads of objects, from whoever knows the secret path, and only during the render", async () => {
    let url = "";
    const { seen, asked } = await whileRendering((proc) => {
      url = /HELM_KUBEAPISERVER=([^\0]+)/.exec(readFileSync(join(proc, "environ"), "utf8"))[1];
      const other = "/api/v1/namespaces/store/services/web";
      return Promise.all(
        [
          fetch(`${url}/version`),
          fetch(new URL(other, url)),
          fetch(url + other, { method: "DELETE" }),
          fetch(`${url + other}/proxy`),
          fetch(`${url}/logs/a`),
        ].map(async (answer) => (await answer).status),
      );
    });
    expect([seen, asked]).toEqual([
      [200, 404, 404, 404, 404],
      ["/api/v1", keysPath],
    ]);
    await expect(fetch(`${url}/version`)).rejects.toThrow();
  });

  it("finds no file, variable or host name", async () => {
    writeFileSync(join(dir, "kubeconfig"), "secret");
    const path = join(dir, "kubeconfig");
    const { shown } = await render(
      showing({
        file: `.Files.Get "${path}"`,
        above: `.Files.Get "../../..${path}"`,
        host: "getHostByName `localhost`",
      }),
    );
    expect(shown).toEqual({ file: "", above: "", host: "" });
    expect((await refusal(showing({ home: "env `HOME`" }))).message).toContain('function "env" not defined');
  });

  it("fetches no dependency", async () => {
    const dependency = `dependencies: [{ name: db, version: 1.0.0, repository: "file://${dir}" }]`;
    const error = await refusal({ "Chart.yaml": chartYaml("shop", dependency) });
    expect(error.message).toContain("found in Chart.yaml, but missing in charts/ directory: db");
  });

  it("says which reference of a schema it leaves out", async () => {
    const { warnings } = await render({ "values.schema.json": '{ "$ref": "common.json" }' });
    expect(warnings).toEqual([
      '"values.schema.json" refers to "common.json", which is not read and so checks no value.',
    ]);
  });
});

describe("the limits", () => {
  it.each([
    [
      "little by little",
      '{{ $all := list }}{{ range until 9999 }}{{ $all = append $all (repeat 999999 "x") }}{{ end }}',
    ],
    ["on the stack", '{{ $loop := dict }}{{ $_ := set $loop "self" $loop }}{{ toString $loop }}'],
  ])("stop a chart that takes memory %s", async (_, template) => {
    expect((await refusal({ "templates/a.yaml": template })).summary).toBe(
      "Rendering it takes more than 512 MiB of memory.",
    );
  });

  it.each([1, 2])("leave room for 24 MiB of objects, at revision %i", async (revision) => {
    const prose = "Some words of a description. ".repeat(34_000);
    const files = Array.from({ length: 25 }, (_, n) => [
      `${n % 2 ? "crds" : "templates"}/${n}.yaml`,
      crd(`K${n}`, "Cluster", prose),
    ]);
    expect((await render(Object.fromEntries(files), { revision, api: standInApi() })).objects).toHaveLength(26);
  });

  it("count subcharts towards the size", async () => {
    const large = await chartOf({ zeros: Buffer.alloc(17 * 2 ** 20) });
    const subcharts = Object.fromEntries([..."abcd"].map((name) => [`charts/${name}.tgz`, large]));
    expect((await refusal(subcharts)).summary).toContain("at most 64 MiB");
  });

  it("refuse schemas that would take seconds to read", async () => {
    const schema = `[${"0,".repeat(2_200_000)}0]`;
    const error = await refusal({ "values.schema.json": schema, "charts/a/values.schema.json": schema });
    expect(error.summary).toContain("more than 8 MiB together");
  });

  it("refuse more documents than could be split at once, even empty ones", async () => {
    expect((await refusal({ "crds/a.yaml": "---\n".repeat(30_000) })).summary).toContain("20000 YAML documents");
  });

  it("refuse more objects than a bundle may have", async () => {
    const many =
      "{{ range until 2001 }}\n---\n{ apiVersion: v1, kind: ConfigMap, metadata: { name: n{{ . }} } }{{ end }}";
    expect((await refusal({ "templates/a.yaml": many })).summary).toBe("It renders more than 2000 objects.");
  });

  it("end Helm when the worker stops", async () => {
    const signal = AbortSignal.timeout(300);
    const endless = "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}";
    expect(await refusal({ "templates/a.yaml": endless }, { signal })).toBe(signal.reason);
  });
});

describe("a cluster in trouble", () => {
  it.each([0, 401, 429, 500])("is not taken for one without the object, when it answers %i", async (status) => {
    const error = new KubernetesError(status, "", "trouble");
    expect(await refusal(lookingUp, { api: standInApi({ [keysPath]: error }) })).toBe(error);
    expect(await refusal(lookingUp, { api: standInApi({ "/apis/apps/v1": error }) })).toBe(error);
  });

  it("renders beside an aggregated API that is down", async () => {
    const api = standInApi({ "/apis/metrics.k8s.io/v1beta1": new KubernetesError(503, "", "down") });
    expect((await render(lookingUp, { api })).shown).toEqual({ found: {} });
  });

  it("refuses a lookup that the author may not make", async () => {
    const api = standInApi({ [keysPath]: new KubernetesError(403, "Forbidden", "secrets is forbidden") });
    expect((await refusal(lookingUp, { api })).message).toContain("secrets is forbidden");
  });
});

describe("Helm's message", () => {
  const values = { password: "correct-horse", pin: 4711 };
  it.each([
    ['{{ required "Give a host." .Values.host }}', "Give a host.", "shop/templates/a.yaml:1:3: Give a host."],
    ['{{ fail (printf "Too weak: %s" .Values.password) }}', "Too weak: …", "shop/templates/a.yaml:1:3: Too weak: …"],
    ["{{ fail (upper .Values.password) }}", "CORRECT", "shop/templates/a.yaml:1:3: …"],
    ['{{ fail (printf "PIN %v" .Values.pin) }}', "PIN", "shop/templates/a.yaml:1:3: PIN …"],
    ["{{ .Values.a.b }}", "nil pointer", "Helm fails at shop/templates/a.yaml:1:10."],
    ["{{ if }}", "missing value for if", "Helm fails at shop/templates/a.yaml:1."],
    ["a: b: {{ .Values.password }}", "mapping values are not allowed", "Helm fails at shop/templates/a.yaml."],
    ["kind: Pod\napiVersion: v1", "shop/templates/a.yaml: metadata.name", "It renders an invalid object."],
  ])("for %s goes to the author, and viewers get no value", async (template, message, summary) => {
    for (const revision of [1, 2]) {
      const error = await refusal({ "templates/a.yaml": template }, { values, revision, api: standInApi() });
      expect(error).toMatchObject({ message: expect.stringContaining(message), summary });
      expect(error.message).not.toMatch(/correct-horse|--debug|UPGRADE/);
    }
  });

  it("for the wrong version of Kubernetes goes to viewers too", async () => {
    const { summary } = await refusal({ "Chart.yaml": chartYaml("shop", 'kubeVersion: ">=1.34.0-0"') });
    expect(summary).toBe("chart requires kubeVersion: >=1.34.0-0 which is incompatible with Kubernetes v1.33.4.");
  });

  it("names a file in crds/ that is no YAML", async () => {
    expect((await refusal({ "crds/a.yaml": "a: b: c" })).message).toContain("YAML parse error on shop/crds/a.yaml");
  });
});
