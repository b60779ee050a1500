import { isAirfieldError } from "@airfield/domain";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { readBundle, readManifests, readValues } from "../src/index.ts";

const head = (name = "one", kind = "ConfigMap") => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n`;
const settings = { seed: 6, numRuns: 150 };

describe("a bundle's file", () => {
  it("gives its documents and the items of its lists, without the empty ones", () => {
    const list = {
      apiVersion: "v1",
      kind: "List",
      items: [{ apiVersion: "v1", kind: "Pod", metadata: { name: "two" } }],
    };
    const { objects, warnings } = readBundle(`---\n# Source: chart\n---\n${head()}---\n${JSON.stringify(list)}`);
    expect(objects.map(({ metadata }) => metadata.name)).toEqual(["one", "two"]);
    expect(warnings).toEqual([]);
  });

  it.each([
    ["0644", 420],
    ["0o644", 420],
    ["'0644'", "0644"],
    ["-0x1F", -31],
    ["1_000", 1000],
    ["0", 0],
    ["1.5", 1.5],
    ["yes", true],
    ["Off", false],
    ['"yes"', "yes"],
    ["!!str on", "on"],
    ["2026-01-02", "2026-01-02"],
    ["12:30", "12:30"],
    ["~", null],
  ])("has %s read as kubectl reads it", (text, value) => {
    expect(readBundle(`${head()}spec: ${text}`).objects[0].spec).toEqual(value);
  });

  it("may have 16 MiB, and schemas as deep as generated ones", () => {
    const schema = `${"{a: ".repeat(60)}1${"}".repeat(60)}`;
    const part = (index) => `---\n${head(`m${index}`, "Pod")}spec: ${schema}\ntext: `.padEnd(2 ** 20 - 1, "x");
    const { objects } = readBundle(Array.from({ length: 16 }, (_, index) => `${part(index)}\n`).join(""));
    expect(objects).toHaveLength(16);
  });

  it("may have a ConfigMap whose 1 MiB of data is larger as JSON", () => {
    const quotes = '"'.repeat(2 ** 20 - 1);
    expect(readBundle(`${head()}data: {a: '${quotes}'}`).objects[0].data.a).toHaveLength(quotes.length);
  });

  it("may have an object again for another of Helm's hooks, and more empty documents than objects", () => {
    const hook = (event) => `---\n${head()}  annotations: {helm.sh/hook: ${event}}\n`;
    expect(readBundle(hook("pre-install") + hook("pre-delete") + "---\n".repeat(2001)).objects).toHaveLength(2);
    expect(() => readBundle(hook("pre-install") + hook("pre-install"))).toThrow("is also on line");
  });

  it("loses what the server sets, with a warning unless it is empty", () => {
    expect(readBundle(`${head()}  creationTimestamp: null\nstatus: {conditions: []}`).warnings).toEqual([]);
    const { objects, warnings } = readBundle(`${head()}  uid: a\n  resourceVersion: "7"\nstatus: {phase: Active}`);
    expect(objects).toEqual([{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "one" } }]);
    expect(warnings).toEqual([expect.stringMatching(/^status, metadata.uid, metadata.resourceVersion: Ignored/)]);
  });

  it("has a Secret's stringData folded into its data", () => {
    const [secret] = readBundle(`${head("one", "Secret")}data: {a: YQ==, b: YQ==}\nstringData: {b: é}`).objects;
    expect(secret).toEqual({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "one" },
      data: { a: "YQ==", b: "w6k=" },
    });
  });

  it.each([
    ["# nothing", "The file is empty"],
    ["kind: Pod\nmetadata: {name: a}", "apiVersion: Give one"],
    ["apiVersion: ../v1\nkind: Pod\nmetadata: {name: a}", "apiVersion: Give one"],
    ["apiVersion: v1\nkind: Pod\nmetadata: {generateName: a}", "generateName cannot be used. (line 3)"],
    ["apiVersion: v1\nkind: list\nitems: []", 'must have the kind "List"'],
    [head(".."), "metadata.name"],
    [head("a/b"), "metadata.name"],
    [head("123"), "in quotes if it is a number"],
    [`${head()}  namespace: No_Good`, "metadata.namespace"],
    [`${head()}  annotations: {port: 80}`, "metadata.annotations: This must map names to text"],
    [`${head("one", "Secret")}stringData: {pin: 1234}`, "stringData: This must map names to text"],
    [`${head()}---\n${head()}  namespace: default`, "ConfigMap default/one is also on line 4. Keep one. (line 9)"],
    [`${head()}script: |\n  // fine\n${"  more\n".repeat(9)}spec: a: b`, /not valid YAML.*line 16/],
    [`a: &a [${"1,".repeat(500)}]\nb: [${"*a,".repeat(500)}]`, /aliases expanded, the file has over 10\d{4} values/],
    [`${head()}spec: .inf`, "no such number"],
    [`${head()}spec: "\\ud800"`, "surrogate"],
    [Array.from({ length: 2001 }, (_, index) => head(`m${index}`)).join("---\n"), "at most 2000 documents"],
    [`${head()}# ${"x".repeat(2 ** 24)}`, "16 MiB"],
    [`${head()}spec: ${"[".repeat(101)}`, "nested more than 100"],
    [`${head("one", "Pod")}spec: ${"x".repeat(1.5 * 2 ** 20)}`, /Pod one has \d+ bytes .* etcd takes at most 1.5 MiB/],
    [`${head()}data: {a: ${"x".repeat(3 * 2 ** 20)}}`, "an API server takes at most 3 MiB"],
  ])("is refused with the cause (%#)", (text, message) => {
    expect(() => readBundle(text)).toThrow(message);
  });

  it("keeps any JSON value, whether written as JSON or as the YAML of kubectl", async () => {
    const value = fc
      .jsonValue({ maxDepth: 3, stringUnit: "grapheme" })
      .filter((v) => !/__proto__|<</.test(JSON.stringify(v)));
    await fc.assert(
      fc.property(value, (spec) => {
        const object = JSON.parse(JSON.stringify({ apiVersion: "v1", kind: "Pod", metadata: { name: "a" }, spec }));
        for (const text of [JSON.stringify(object), stringify(object, { version: "1.1" })]) {
          expect(readBundle(text).objects).toEqual([object]);
        }
      }),
      settings,
    );
  });

  it("never fails with anything but a refusal, however it is damaged", async () => {
    const sound = `${head("one", "Secret")}  annotations: {a: b}\nstringData: {key: value}\nstatus: {a: [1]}\n`;
    const damage = fc.constantFrom("", "\n", ": ", "[", "null", "~\n", "- ", "&a ", "*a", "1", "\n---\n", "#");
    await fc.assert(
      fc.property(fc.nat(sound.length), fc.nat(12), damage, (at, length, text) => {
        try {
          expect(readBundle(sound.slice(0, at) + text + sound.slice(at + length)).objects).not.toEqual([]);
        } catch (error) {
          if (!isAirfieldError(error)) throw error;
        }
      }),
      { ...settings, numRuns: 500 },
    );
  });
});

describe("a chart's values", () => {
  it("are merged as Helm merges them: mappings by key, and all else replaced", () => {
    const earlier = "a: {b: 1, c: [1, 2], d: {e: 1}, f: {g: 1}}\nh: yes\nconstructor: {i: 1}";
    expect(readValues(`${earlier}\n---\n# nothing\n---\na: {c: [3], d: null, f: {j: 0644}}`)).toEqual({
      a: { b: 1, c: [3], d: null, f: { g: 1, j: 420 } },
      h: true,
      constructor: { i: 1 },
    });
    expect(readValues("# nothing")).toEqual({});
  });

  it.each([
    ["- a", /are a mapping.*line 1/],
    ["a: 1\nid: 12345678901234567890", /Quote it.*line 2/],
    [`# ${"x".repeat(2 ** 20)}`, "1 MiB"],
  ])("are refused with the cause (%#)", (text, message) => {
    expect(() => readValues(text)).toThrow(message);
  });
});

describe("add-ons in a cluster's manifest", () => {
  const kamaji = (addons) =>
    readManifests(
      `apiVersion: kamaji.clastix.io/v1alpha1\nkind: TenantControlPlane\nmetadata: {name: a}\nspec: {addons: ${addons}}`,
    );

  it("are on exactly when a Kamaji manifest names them", () => {
    const { clusters, warnings } = kamaji(
      "{coreDNS: {imageRepository: mirror.example.test, imageTag: v1.9.3}, konnectivity: {}}",
    );
    expect(clusters[0].spec.addons).toMatchObject({
      coreDns: { enabled: true, image: "mirror.example.test/coredns:v1.9.3" },
      kubeProxy: { enabled: false },
      konnectivity: { enabled: false },
    });
    expect(warnings).toEqual([expect.stringContaining("spec.addons.konnectivity: Ignored.")]);
    expect(kamaji("{kubeProxy: {}}").clusters[0].spec.addons.kubeProxy).toMatchObject({ enabled: true, image: null });
  });

  it("are refused in Kamaji's own terms", () => {
    expect(() => kamaji("{kubeProxy: {imageTag: v1.99.0}}")).toThrow("spec.addons.kubeProxy: kube-proxy 1.99 is newer");
    expect(() => kamaji("{coreDNS: true}")).toThrow("spec.addons.coreDNS: ");
  });

  it("take numbers and switches as YAML writes them", () => {
    const addons =
      "{coreDns: {replicas: 3}, kubeProxy: {privileged: no, conntrack: {maxPerCore: 0, tcpCloseWaitTimeout: 0}}}";
    const { clusters } = readManifests(
      `apiVersion: airfield/v1\nkind: Cluster\nmetadata: {name: a}\nspec: {addons: ${addons}}`,
    );
    expect(clusters[0].spec.addons).toMatchObject({
      coreDns: { replicas: 3 },
      kubeProxy: { privileged: false, conntrack: { maxPerCore: 0, tcpCloseWaitTimeout: "0s" } },
    });
  });
});
