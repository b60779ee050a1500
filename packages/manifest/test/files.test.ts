import { isAirfieldError } from "@airfield/domain";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { decodeManifest, maxManifestBytes, readManifests } from "../src/index.ts";
import { airfield, fixture, refusalOf } from "./reading.ts";

const clean = `# Café\n${fixture("host-with-port.yaml")}`;
const littleEndian = (text) => Buffer.from(text, "utf16le");

describe("a file saved another way", () => {
  it.each([
    ["UTF-8 bytes", Buffer.from(clean)],
    ["a byte order mark", Buffer.from(`\ufeff${clean}`)],
    ["a byte order mark in text", `\ufeff${clean}`],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["CR", clean.replaceAll("\n", "\r")],
    ["UTF-16 LE", littleEndian(clean)],
    ["UTF-16 BE", littleEndian(clean).swap16()],
    ["UTF-16 LE and a mark", littleEndian(`\ufeff${clean}`)],
    ["UTF-16 BE and a mark", littleEndian(`\ufeff${clean}`).swap16()],
    ["empty documents around it", `---\n---\n\ufeff${clean}---\n# nothing\n`],
    ["a YAML 1.1 directive", `%YAML 1.1\n---\n${clean}`],
    ["JSON indented with tabs", JSON.stringify(parse(clean), null, "\t")],
  ])("reads the same with %s", (_name, input) => {
    expect(readManifests(input)).toEqual({ ...readManifests(clean), origins: expect.any(Map) });
  });

  it("decodes to the text that the API takes", () => {
    expect(decodeManifest(littleEndian(`\ufeff${clean}`))).toBe(clean);
  });

  it.each([
    airfield("spec: {version: 1.30}"),
    '{"apiVersion":"airfield/v1","kind":"Cluster","metadata":{"name":"shop"},"spec":{"version":1.30}}',
  ])("keeps the zero of an unquoted 1.30 in %j", (text) => {
    expect(readManifests(text).clusters[0].spec.version).toBe("1.30.3");
  });

  it("keeps names and labels that look like numbers or booleans as typed", () => {
    const [cluster] = readManifests(airfield("", "007, labels: {a: 1.10, b: True, 1e3: 0x1F, port: 80, c: }")).clusters;
    expect(cluster.name).toBe("007");
    expect(cluster.labels).toEqual({ a: "1.10", b: "True", "1e3": "0x1F", port: "80", c: "" });
  });

  it("reads quoted numbers and YAML 1.1 booleans where the field has that type", () => {
    const text = airfield('spec: {replicas: "2", deletion: {protected: yes}, featureGates: {A: off}}');
    expect(readManifests(text).clusters[0].spec).toMatchObject({
      replicas: 2,
      deletion: { protected: true },
      featureGates: { A: false },
    });
  });

  it("follows anchors, and lets own keys and earlier merges win", () => {
    const { spec } = readManifests(
      airfield(`spec:
  extraArgs:
    apiServer: &flags [--v=2]
    scheduler: *flags
  replicas: 3
  <<: [{replicas: 2, version: 1.30}, {version: 1.31}]`),
    ).clusters[0];
    expect(spec).toMatchObject({ replicas: 3, version: "1.30.3", extraArgs: { scheduler: ["--v=2"] } });
  });
});

describe("a file that cannot be read", () => {
  const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`).join("\n");

  it.each([
    ["nothing", "", /The file is empty/],
    ["only comments", "# soon\n---\n", /The file is empty/],
    ["Latin-1", Buffer.from(`a: 1\n${clean}`, "latin1"), /not valid UTF-8.*line 2/],
    ["half a UTF-16 character", littleEndian(clean).subarray(0, 41), /not valid UTF-16LE/],
    ["a NUL", "a: 1\nb: \0", /NUL.*line 2/],
    ["an escaped NUL", airfield('spec: {timeZone: "\\0"}'), /spec.timeZone: .*NUL.*line 4/],
    ["a duplicate key", airfield("spec:\n  replicas: 1\n  replicas: 2"), /"replicas" is a duplicate.*line 5.*line 6/],
    ["a duplicate JSON key", '{"kind": "a", "kind": "b"}', /"kind" is a duplicate/],
    ["a duplicate name", `${airfield("")}---\n${airfield("")}`, /metadata.name: "shop" is a duplicate.*line 3.*line 8/],
    ["tabs", airfield("spec:\n\treplicas: 1"), /tabs.*line 5/],
    ["an unclosed list", airfield("spec: [a"), /not valid YAML or JSON/],
    ["a tag", airfield("spec: !include other.yaml"), /Tags are not supported.*line 4/],
    ["a template", airfield("spec: {version: {{ version }}}"), /template.*line 4/],
    ["a bare wildcard", airfield("spec: {endpoint: {extraSans: [*.example.test]}}"), /in quotes.*line 4/],
    ["a port that may be octal", airfield("spec: {endpoint: {port: 0443}}"), /spec.endpoint.port/],
    ["a __proto__ key", airfield("", "a, labels: {__proto__: x}"), /"__proto__" cannot be a key/],
    ["a Markdown fence", `\`\`\`yaml\n${clean}\`\`\``, /Markdown fence.*line 1/],
    ["a non-breaking space", clean.replace("kind: ", "kind:\u00a0"), /non-breaking space.*line 3/],
    ["a comment in JSON", '// shop\n{"kind":"Cluster"}', /"\/\/" comments.*line 1/],
    ["too many symbols", "#\n".repeat(400_000), /over 400000 words and symbols/],
    // The line shows how little of the file was parsed.
    [
      "a mapping of 40,000 keys",
      Array.from({ length: 40_000 }, (_, n) => `k${n}: 1\n`).join(""),
      /5000 entries.*line 5001/,
    ],
    ["a list of 40,000 items", `[${"1,\n".repeat(40_000)}]`, /5000 entries.*line 5000/],
    ["prose", "hello", /not a manifest/],
    ["deep nesting", "[".repeat(500_000), /nested more than 40/],
    ["deep block nesting", "- ".repeat(100_000), /nested more than 40/],
    ["an alias of itself", "a: &a [*a]", /refers to itself/],
    ["aliases that multiply", `a0: &a0 x\n${laughs}`, /aliases expanded/],
    ["aliases of a long text", `a: &a ${"x".repeat(500_000)}\nb: [${"*a, ".repeat(10)}]`, /aliases expanded/],
    ["too many documents", "---\n".repeat(201), /at most 200 documents/],
    ["too many items", `items: [${"{}, ".repeat(201)}]`, /at most 200 documents/],
  ])("is refused for %s", (_name, input, message) => {
    expect(refusalOf(input)).toMatchObject({ code: "invalid", message: expect.stringMatching(message) });
  });

  it("is too large from one byte past the limit", () => {
    const full = clean + "#".repeat(maxManifestBytes - Buffer.byteLength(clean));
    expect(readManifests(full).clusters).toHaveLength(1);
    expect(refusalOf(`${full}#`).code).toBe("too_large");
    expect(refusalOf(Buffer.from(`${full}#`)).code).toBe("too_large");
  });

  it("never fails with anything but a refusal, however it is damaged", async () => {
    const samples = fc.constantFrom(clean, fixture("kubectl-export.yaml"), fixture("node-cidrs.yaml"));
    const junk = fc.constantFrom(..."[]{}:,-&*!|>'\"#%\n\t ?".split(""), "<<: ", "null", "\n---\n", ": 1", "");
    const edits = fc.array(fc.tuple(fc.nat(2000), fc.nat(12), junk), { minLength: 1, maxLength: 3 });
    await fc.assert(
      fc.property(samples, edits, (sample, changes) => {
        const text = changes.reduce(
          (left, [at, cut, insert]) => left.slice(0, at % left.length) + insert + left.slice((at % left.length) + cut),
          sample,
        );
        try {
          return readManifests(text).clusters.length > 0;
        } catch (error) {
          return isAirfieldError(error);
        }
      }),
      { seed: 4, numRuns: 400 },
    );
  }, 60_000);
});
