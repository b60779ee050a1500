import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { clusterSpec, completeSpec, flagName, mergePatch, parseClusterSpec, specFields } from "@airfield/domain";
import { readManifests, writeManifest } from "@airfield/manifest";
import { createAuthority } from "@airfield/pki";
import { Command } from "commander";
import { afterAll, describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { specFrom, withSpecFlags } from "../src/clusters/spec-flags.ts";

const folder = mkdtempSync(join(tmpdir(), "airfield-fields-"));
afterAll(() => rmSync(folder, { recursive: true }));

const { certificate } = await createAuthority({ commonName: "sample", lifetimeSeconds: 3600, now: new Date() });

/** What other fields need beside them. */
const base = {
  endpoint: { hostname: "shop.example.test" },
  oidc: { issuerUrl: "https://id.example.test", clientId: "shop" },
  maintenanceWindow: { start: "02:00" },
  addons: { konnectivity: { serverAddress: "tunnel.example.test:8132", certificateAuthority: certificate } },
};

/** For the fields with rules of their own, by name. */
const samples = {
  version: "1.30.3",
  timeZone: "Europe/Berlin",
  allowedCidrs: ["198.51.100.0/24"],
  serviceCidrs: ["10.95.0.0/16"],
  podCidrs: ["10.200.0.0/16"],
  dnsServiceIps: ["10.96.0.53"],
  featureGates: { ImageVolume: false },
  catalogue: { "cert-manager": true, "metrics-server": false },
  issuerUrl: "https://login.example.test",
  certificateAuthority: certificate,
  auditPolicy: { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [{ level: "Metadata" }] },
  ...Object.fromEntries(["apiServer", "controllerManager", "scheduler"].map((name) => [name, ["--v=2"]])),
  corefile: ".:53 {\n  errors\n}\n",
  tcpEstablishedTimeout: "1h",
  tcpCloseWaitTimeout: "1h",
  serverAddress: "other.example.test:8132",
  start: "03:00",
  days: ["Sat"],
  ...Object.fromEntries(["sleepAt", "wakeAt", "schedule"].map((name) => [name, "30 2 * * *"])),
};

function sampleOf(field) {
  const other = field.choices?.find((choice) => choice !== field.default);
  const byType = { count: field.max, duration: field.max, switch: !field.default, choice: other, list: ["sample"] };
  return samples[field.path.split(".").at(-1)] ?? byType[field.type] ?? "sample";
}

function argumentsFor(field, value) {
  const flag = flagName(field);
  if (field.type === "switch") return [value ? `--${flag}` : `--no-${flag}`];
  if (field.type === "gates") return Object.entries(value).map((gate) => `--${flag}=${gate.join("=")}`);
  if (field.type !== "file" && field.type !== "document") return [value].flat().map((each) => `--${flag}=${each}`);
  writeFileSync(join(folder, flag), field.type === "file" ? value : stringify(value));
  return [`--${flag}=${join(folder, flag)}`];
}

describe.each(specFields)("the field $path", (field) => {
  const value = sampleOf(field);
  const nested = (inner) => field.path.split(".").reduceRight((tree, key) => ({ [key]: tree }), inner);
  const given = mergePatch(base, nested(value));

  it("is in the canonical form and in the API's answer", () => {
    expect(clusterSpec.parse(parseClusterSpec(given).spec)).toHaveProperty(field.path, value);
  });

  it("is read from a manifest, and written to one", () => {
    const manifest = { apiVersion: "airfield/v1", kind: "Cluster", metadata: { name: "shop" }, spec: given };
    const [cluster] = readManifests(stringify(manifest)).clusters;
    expect(readManifests(writeManifest(cluster)).clusters[0].spec).toHaveProperty(field.path, value);
  });

  it("is set by its flag", async () => {
    const command = withSpecFlags(new Command().exitOverride()).parse(argumentsFor(field, value), { from: "user" });
    expect(await specFrom(command)).toEqual(nested(value));
  });

  if ("default" in field) {
    it("has its default in a spec that was stored without it", () => {
      const stored = mergePatch(parseClusterSpec(given).spec, nested(null));
      expect(completeSpec(stored)).toHaveProperty(field.path, field.default);
    });
  }
});
