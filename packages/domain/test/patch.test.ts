import { describe, expect, it } from "vitest";
import { immutableFieldIssues, patchClusterSpec, specChanges } from "../src/index.ts";
import { refusalOf, specOf, withReversedKeys } from "./specs.ts";

const current = specOf({
  replicas: 2,
  endpoint: { hostname: "a.test:443", extraSans: ["a.test"] },
  network: { dnsServiceIps: ["10.96.0.53"] },
  featureGates: { A: true, B: false },
  auditPolicy: { rules: [{ level: "None", verbs: ["get"] }] },
});
const patched = (patch) => patchClusterSpec(current, patch).spec;

describe("a patch", () => {
  it.each([
    undefined,
    {},
    { version: "v1.34", network: { serviceCidrs: [" 10.96.0.0/16"] } },
    withReversedKeys(current),
  ])("that says nothing new changes nothing (%#)", (patch) => {
    expect(specChanges(withReversedKeys(current), patched(patch))).toEqual([]);
  });

  it("merges objects, replaces lists and resets with null", () => {
    const after = patched({ replicas: null, endpoint: { extraSans: [] }, featureGates: { A: null, toString: true } });
    expect(specChanges(current, after)).toEqual([
      { field: "spec.endpoint.extraSans", before: ["a.test"], after: [] },
      { field: "spec.featureGates.A", before: true, after: null },
      { field: "spec.featureGates.toString", before: null, after: true },
      { field: "spec.replicas", before: 2, after: 1 },
    ]);
    expect(immutableFieldIssues(current, after)).toEqual([]);
  });

  it.each([
    [{ hostname: "b.test" }, "b.test", 443],
    [{ hostname: "b.test:8443" }, "b.test", 8443],
    [{ hostname: null }, null, null],
    [{ hostname: "" }, null, null],
    [{ port: null }, "a.test", null],
  ])("of the endpoint with %j gives %s and port %s", (endpoint, hostname, port) => {
    expect(patched({ endpoint }).endpoint).toMatchObject({ hostname, port, extraSans: ["a.test"] });
  });

  it.each([
    [{ endpoint: { hostname: "b.test:1", port: 2 } }, "spec.endpoint.port"],
    [{ replica: null }, "spec.replica"],
    [JSON.parse('{"__proto__": {"replicas": 3}}'), "spec"],
    [null, "spec"],
    [[], "spec"],
  ])("%j is refused at %s", (patch, field) => {
    expect(refusalOf(() => patched(patch)).issues).toMatchObject([{ field }]);
  });

  it.each([
    [{ network: { serviceCidrs: ["10.95.0.0/16"] } }, "spec.network.serviceCidrs"],
    [{ network: { podCidrs: ["10.1.0.0/16"] } }, "spec.network.podCidrs"],
    [{ network: { dnsServiceIps: null } }, "spec.network.dnsServiceIps"],
    [{ network: { clusterDomain: "other.local" } }, "spec.network.clusterDomain"],
  ])("%j touches the immutable %s", (patch, field) => {
    expect(immutableFieldIssues(current, patched(patch))).toContainEqual({
      field,
      message: expect.stringContaining("cannot be changed on an existing cluster"),
    });
  });
});
