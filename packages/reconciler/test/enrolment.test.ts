import { joinManifests } from "@airfield/controlplane";
import { dependsOnFormerAuthority, dependsOnHostname, parseClusterSpec } from "@airfield/domain";
import { createAuthority, issueCertificate } from "@airfield/pki";
import { describe, expect, it } from "vitest";
import { bootstrapOf, enrolmentOf } from "../src/tenant/enrolment.ts";

const now = new Date();
const signers = {
  old: await createAuthority({ commonName: "old", lifetimeSeconds: 3600, now }),
  new: await createAuthority({ commonName: "new", lifetimeSeconds: 3600, now }),
};
const authorities = Object.entries(signers).map(([id, { certificate }]) => ({ id, publicPart: certificate }));
const [before, after] = ["https://before.example.test:443", "https://after.example.test:443"];

async function request(signer, username = "system:bootstrap:abcdef") {
  const subject = { commonName: "system:node:a", organizations: ["system:nodes"] };
  const profile = { ...subject, usages: ["client"], names: [], lifetimeSeconds: 600 };
  const { certificate } = await issueCertificate({ profile, signer: signers[signer], now });
  return {
    metadata: { creationTimestamp: now.toISOString() },
    spec: { username },
    status: { certificate: btoa(certificate) },
  };
}

function clusterInfo(endpoint, trusted, ageSeconds) {
  const { spec } = parseClusterSpec({});
  const input = { spec, version: spec.version, endpoint, authorities: trusted.map((id) => signers[id].certificate) };
  const write = (key, age) => ({
    time: new Date(+now - age * 1000).toISOString(),
    fieldsV1: { "f:data": { [key]: {} } },
  });
  const managedFields = [write("f:jws-kubeconfig-abcdef", 0), write("f:kubeconfig", ageSeconds)];
  return { ...joinManifests(input).at(-1), metadata: { managedFields } };
}

const token = (purpose, endpoint, authorityIds) => [{ id: "abcdef", purpose, endpoint, authorityIds }];

const facts = { kubeletVersion: "v1.34.3" };

describe("what a node was given", () => {
  it.each([
    [
      "a join long after a change, with an older token",
      clusterInfo(after, ["old", "new"], 600),
      token("join", before, ["old"]),
      [after, "new"],
    ],
    ["a join with a token from elsewhere", clusterInfo(after, ["new"], 600), [], [after, "new"]],
    [
      "a join just after a change, with a newer token",
      clusterInfo(after, ["new"], 1),
      token("join", after, ["new"]),
      [after, "new"],
    ],
    ["a join that raced a change", clusterInfo(after, ["old", "new"], 1), token("join", before, ["old"]), [null, null]],
    ["a join while cluster-info lacked the signer", clusterInfo(after, ["old"], 600), [], [after, null]],
    [
      "a move with a command from before the changes",
      clusterInfo(after, ["old", "new"], 600),
      token("move", before, ["old"]),
      [before, null],
    ],
    ["a join to a cluster without cluster-info", undefined, [], [null, null]],
  ])("is worked out for %s", async (_, info, tokens, [endpoint, authorityId]) => {
    const enrolment = enrolmentOf(bootstrapOf(await request("new")), { clusterInfo: info, tokens, authorities });
    expect(enrolment).toEqual({ endpoint, authorityId, enrolledAt: now });
  });

  it("is not learnt from a renewal, or from a request that was not granted", async () => {
    expect(bootstrapOf(await request("old"))).toMatchObject({ nodeName: "a", tokenId: "abcdef" });
    expect(bootstrapOf(await request("old", "system:node:a"))).toBeUndefined();
    expect(bootstrapOf({ ...(await request("old")), status: {} })).toBeUndefined();
  });
});

describe("a node depends", () => {
  const tomorrow = new Date(+now + 86_400_000);
  const key = (id, slot, notAfter = tomorrow) => ({ id, name: "cluster-ca", slot, notAfter });

  it("on the hostname it dials, and on any if that is not known", () => {
    const depends = (endpoint) => dependsOnHostname({ endpoint, authorityId: null, facts }, "before.example.test");
    expect([before, after, "https://192.0.2.1:6443", null].map(depends)).toEqual([true, false, false, true]);
  });

  it.each([
    ["old", "trusting", [key("old", "current")], true],
    ["old", "waiting", [key("old", "previous"), key("new", "current")], true],
    [null, "waiting", [key("old", "previous"), key("new", "current")], true],
    ["new", "waiting", [key("old", "previous"), key("new", "current")], false],
    ["old", "waiting", [key("old", "previous", now), key("new", "current")], false],
    ["old", "retiring", [key("new", "current")], false],
  ])("on the old CA only while that could still serve it (%s, %s)", (authorityId, stage, keys, expected) => {
    const node = { endpoint: after, authorityId };
    expect(dependsOnFormerAuthority({ ...node, facts }, { target: "ca", stage }, keys, now)).toBe(expected);
    expect(
      dependsOnFormerAuthority({ ...node, facts: { kubeletVersion: "" } }, { target: "ca", stage }, keys, now),
    ).toBe(false);
    expect(dependsOnFormerAuthority({ ...node, facts }, { target: "service-account-key", stage }, keys, now)).toBe(
      false,
    );
  });
});
