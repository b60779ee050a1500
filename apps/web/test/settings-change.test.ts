import { parseClusterSpec, patchClusterSpec, specFields } from "@airfield/domain";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import * as addonForms from "../src/features/apply/settings.ts";
import * as catalogue from "../src/features/settings/catalogue.ts";
import { changeOf, storedText } from "../src/features/settings/change.ts";
import { acknowledging, changeOfDraft, emptyDraft, overtakenEdits, withEdits } from "../src/features/settings/draft.ts";
import { yamlMapping } from "../src/features/settings/yaml-format.ts";

const audit = { field: "spec.auditPolicy", flag: "audit-policy", label: "Audit", format: yamlMapping("policy.yaml") };
const settings = [...[catalogue, addonForms].flatMap(Object.values).flat(), audit];
const policy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [{ level: "Metadata" }] };
const cluster = {
  labels: { team: "web", trial: "" },
  spec: parseClusterSpec({
    endpoint: { hostname: "shop.example.test", port: 8443, extraSans: ["a.example.test"] },
    featureGates: { ImageVolume: true, InPlacePodVerticalScaling: false },
    oidc: { issuerUrl: "https://id.example.test", clientId: "shop" },
    auditPolicy: { ...policy, omitStages: ["RequestReceived"] },
    extraArgs: { apiServer: ["--runtime-config=a/v1=true,b/v1=true"] },
    maintenanceWindow: { start: "02:00", days: ["Sat"] },
    deletion: { protected: true },
  }).spec,
};

function specAfter(edits: Record<string, string>) {
  return patchClusterSpec(cluster.spec, changeOf(settings, edits, cluster).input.spec).spec;
}

describe("a settings form", () => {
  it("exists for every field of the spec, once", () => {
    const declared = specFields.map(({ path }) => `spec.${path}`);
    expect(settings.map(({ field }) => field).toSorted()).toEqual([...declared, "labels"].toSorted());
  });

  it("shows a cluster as text from which the same cluster is made", () => {
    const edits = Object.fromEntries(settings.map((setting) => [setting.field, storedText(setting, cluster)]));
    const { input } = changeOf(settings, edits);
    expect({ labels: input.labels, spec: parseClusterSpec(input.spec).spec }).toEqual(cluster);
    expect(changeOf(settings, edits, cluster)).toEqual({ input: {}, flags: [], issues: [] });
  });

  it("sends only the fields that were changed", () => {
    expect(changeOf(settings, { "spec.endpoint.extraSans": "b.example.test, c.example.test\n" }, cluster)).toEqual({
      input: { spec: { endpoint: { extraSans: ["b.example.test", "c.example.test"] } } },
      flags: ["--san", "b.example.test", "--san", "c.example.test"],
      issues: [],
    });
  });

  it("leaves exactly the feature gates that are in the box", async () => {
    const gates = fc.dictionary(fc.constantFrom("ImageVolume", "InPlacePodVerticalScaling", "Other"), fc.boolean());
    await fc.assert(
      fc.property(gates, (wanted) => {
        const text = Object.entries(wanted).map((pair) => pair.join(" = "));
        expect(specAfter({ "spec.featureGates": text.join("\n") }).featureGates).toEqual(wanted);
      }),
      { seed: 1 },
    );
  });

  it("removes a field that was deleted from the audit policy", () => {
    expect(specAfter({ "spec.auditPolicy": JSON.stringify(policy) }).auditPolicy).toEqual(policy);
  });

  it("resets what was emptied, and turns OIDC off with its issuer", () => {
    const edits = { "spec.oidc.issuerUrl": " ", "spec.oidc.clientId": "other", "spec.deletion.protected": "" };
    expect(specAfter({ ...edits, "spec.auditPolicy": "" })).toMatchObject({
      oidc: null,
      auditPolicy: null,
      deletion: { protected: false },
    });
    expect(changeOf(catalogue.oidcSettings, edits, cluster).flags).toEqual(["--clear", "oidc"]);
  });

  it("writes removed labels and values that start with a dash as the CLI takes them", () => {
    const { flags } = changeOf(settings, { labels: "team=api", "spec.extraArgs.scheduler": "--v=4" }, cluster);
    expect(flags.join(" ")).toMatch(/--label team=api --label trial-/);
    expect(flags).toContain("--scheduler-arg=--v=4");
  });

  it.each([
    ["spec.endpoint.port", "4e3", "whole number"],
    ["spec.featureGates", "ImageVolume=yes", "Name=true"],
    ["labels", "team", "name=value"],
    ["labels", "team=a\nteam=b", "twice"],
    ["spec.auditPolicy", "rules: [", "not one YAML"],
    ["spec.auditPolicy", "# only a comment", "mapping"],
    ["spec.auditPolicy", "a: &a [*a]", "circular"],
  ])("refuses %s given as %j", (field, text, cause) => {
    expect(changeOf(settings, { [field]: text }, cluster)).toMatchObject({
      input: {},
      issues: [{ field, message: expect.stringContaining(cause) }],
    });
  });
});

describe("a settings form over a cluster that changes meanwhile", () => {
  const later = {
    labels: { ...cluster.labels, tier: "gold" },
    spec: patchClusterSpec(cluster.spec, { replicas: 2, endpoint: { allowedCidrs: ["192.0.2.0/24"] } }).spec,
  };

  it("sends only the labels that were edited", () => {
    const draft = withEdits(emptyDraft, { labels: "team=api" }, cluster);
    expect(changeOfDraft(settings, draft, later).input).toEqual({ labelChanges: { team: "api", trial: null } });
    const emptied = withEdits(draft, { labels: "" }, later);
    expect(changeOfDraft(settings, emptied, later).input).toEqual({ labelChanges: { team: null, trial: null } });
    expect(overtakenEdits(settings, emptied, later)).toEqual([]);
  });

  it("has nothing left to save once someone else has made the same change to the labels", () => {
    const draft = withEdits(emptyDraft, { labels: "team=api" }, cluster);
    const changed = { ...cluster, labels: { team: "api", other: "theirs" } };
    expect(changeOfDraft(settings, draft, changed)).toEqual({ input: {}, flags: [], issues: [] });
  });

  it("says once that an edit would replace what its writer has not seen", () => {
    const field = "spec.endpoint.allowedCidrs";
    const draft = withEdits(emptyDraft, { [field]: "198.51.100.0/24", "spec.timeZone": "Asia/Tokyo" }, cluster);
    const overtaken = overtakenEdits(settings, draft, later);
    expect(overtaken).toEqual([{ field, message: expect.stringContaining("192.0.2.0/24") }]);
    expect(overtakenEdits(settings, acknowledging(draft, overtaken, later), later)).toEqual([]);
  });
});
