import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseClusterSpec, specFields } from "@airfield/domain";
import { Command } from "commander";
import { afterAll, describe, expect, it } from "vitest";
import { authorityFrom, withAuthorityFlags } from "../src/clusters/authority-flags.ts";
import { clearablePaths, specFrom, withSpecFlags } from "../src/clusters/spec-flags.ts";

const folder = mkdtempSync(join(tmpdir(), "airfield-flags-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function spec(line: string, cleared?: string[]) {
  const command = withSpecFlags(new Command().exitOverride().configureOutput({ writeErr: () => {} }));
  return specFrom(command.parse(line.split(" ").filter(Boolean), { from: "user" }), cleared);
}

function file(content: string | Buffer) {
  writeFileSync(join(folder, "policy.yaml"), content);
  return join(folder, "policy.yaml");
}

describe("the settings flags", () => {
  it("can clear every field, and the sections that are absent by default", () => {
    expect(Object.values(clearablePaths)).toEqual([...specFields.map(({ path }) => path), "oidc", "maintenanceWindow"]);
  });

  it("set only what was given", async () => {
    expect(await spec("")).toEqual({});
    expect(await spec("--version 1.30 --san a.test --san b.test --no-protect --feature-gate A=true")).toEqual({
      version: "1.30",
      endpoint: { extraSans: ["a.test", "b.test"] },
      deletion: { protected: false },
      featureGates: { A: true },
    });
  });

  it("reach the add-ons' nested fields", async () => {
    expect(
      await spec("--no-coredns --no-kube-proxy-privileged --conntrack-per-core 0 --conntrack-close-wait 0s"),
    ).toEqual({
      addons: {
        coreDns: { enabled: false },
        kubeProxy: { privileged: false, conntrack: { maxPerCore: 0, tcpCloseWaitTimeout: "0s" } },
      },
    });
  });

  it("reset cleared fields and removed gates with null", async () => {
    expect(await spec("--san a.test --feature-gate A-", ["hostname", "oidc"])).toEqual({
      endpoint: { hostname: null, extraSans: ["a.test"] },
      featureGates: { A: null },
      oidc: null,
    });
  });

  it.each([
    ["--san a.test", ["san"], "contradicts --san"],
    ["--oidc-client-id x", ["oidc"], "contradicts --oidc-client-id"],
    ["--feature-gate A=yes", [], "Name=true or Name=false"],
    ["--label a=1 --label a=2", [], "given twice"],
    ["--label team", [], "key=value"],
    ["--replicas 1.5", [], "whole number"],
  ])("refuse `%s` with %j cleared", async (line, cleared, message) => {
    await expect(spec(line, cleared)).rejects.toThrow(message);
  });

  it("read an audit policy from a file with a byte order mark and CRLF", async () => {
    const path = file("\ufeffapiVersion: audit.k8s.io/v1\r\nkind: Policy\r\nrules:\r\n  - level: Metadata\r\n");
    const parsed = parseClusterSpec(await spec(`--audit-policy ${path}`));
    expect(parsed.spec.auditPolicy).toMatchObject({ rules: [{ level: "Metadata" }] });
  });

  it.each([
    ["", "is empty"],
    ["---\n", "is empty"],
    ["a: [", "not one YAML"],
    ["a: 1\n---\nb: 2", "not one YAML"],
    ["a: &a [*a]", "aliases"],
  ])("refuse the audit policy %j", async (content, message) => {
    await expect(spec(`--audit-policy ${file(content)}`)).rejects.toThrow(message);
  });
});

it("reads a CA's files in UTF-16, and names the flag of one that is in no Unicode encoding", async () => {
  const authority = (path: string) => {
    const flags = ["--ca-cert", path, "--ca-key", path, "--ca-password-file", path];
    return authorityFrom(withAuthorityFlags(new Command()).parse(flags, { from: "user" }));
  };
  const read = await authority(file(Buffer.from("\ufeffgrüß\r\n\r\n", "utf16le")));
  expect(read).toEqual({ certificate: "grüß\n\n", privateKey: "grüß\n\n", password: "grüß" });
  await expect(authority(file(Buffer.from("grüß", "latin1")))).rejects.toThrow(/--ca-password-file: .*not valid UTF-8/);
});

it("names what is wrong with a file that is empty or pasted from a page", async () => {
  await expect(spec(`--oidc-ca ${file("\n")}`)).rejects.toThrow("--oidc-ca: The file is empty.");
  await expect(spec(`--audit-policy ${file("kind:\u00a0Policy\nrules: []")}`)).rejects.toThrow("non-breaking space");
});
