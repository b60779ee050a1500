import { describe, expect, it } from "vitest";
import { modeOf } from "../src/cluster/mode.ts";
import { atVersionOf, specInForce } from "../src/cluster/specs.ts";
import { workflow } from "../src/cluster/workflow.ts";
import { factsWith, now, specWith } from "./facts.ts";

const stepsOf = (facts) => workflow(modeOf(facts), facts).map(({ name }) => name);
const suspension = { reason: "Unpaid." };
const upgrading = { spec: specWith({ version: "1.34" }), generation: 2, upgrade: { to: "1.34.3", stage: "switching" } };

describe("a cluster's mode", () => {
  it.each([
    ["awake", {}],
    ["asleep", { asleepSince: now }],
    ["suspended", { asleepSince: now, suspension }],
    ["deleting", { suspension, deletionRequestedAt: now }],
    ["awake", { asleepSince: now, ...upgrading }],
    ["suspended", { suspension, ...upgrading }],
    ["awake", { transfer: { kind: "move", phase: "copying" } }],
    ["suspended", { suspension, transfer: { kind: "move", phase: "copying" } }],
    ["switching", { transfer: { kind: "move", phase: "switching" } }],
    ["switching", { transfer: { kind: "move", phase: "reverting", targetPlacementId: "p1" } }],
    ["awake", { transfer: { kind: "move", phase: "reverting", targetPlacementId: "p2" } }],
    ["empty", { suspension, transfer: { kind: "clone", phase: "copying" } }],
  ])("is %s for %o", (mode, cluster) => {
    expect(modeOf(factsWith(cluster))).toBe(mode);
  });
});

describe("the workflow", () => {
  it("starts processes only for a cluster that is awake, and renews certificates of one that is not", () => {
    expect(stepsOf(factsWith())).toContain("startApiServer");
    for (const cluster of [{ asleepSince: now }, { suspension }]) {
      expect(stepsOf(factsWith(cluster))).toEqual(expect.arrayContaining(["stopControlPlane", "issueCertificates"]));
      expect(stepsOf(factsWith(cluster))).not.toContain("startApiServer");
    }
  });

  it("takes no port for a cluster that was created asleep, suspended or not", () => {
    for (const more of [{}, { suspension }])
      expect(stepsOf(factsWith({ asleepSince: now, port: null, ...more }, { directEndpoint: null }))).not.toContain(
        "reserveEndpoint",
      );
  });

  it("goes on delivering access rules during a copy, while a rotation and a recovery window wait", () => {
    const busy = { rotation: { target: "ca", stage: "trusting" }, window: {} };
    expect(stepsOf(factsWith(busy)).slice(-2)).toEqual(["rotate", "recover"]);
    expect(stepsOf(factsWith({ ...busy, transfer: { kind: "move", phase: "copying" } }))).toEqual(stepsOf(factsWith()));
  });
});

describe("the spec in force", () => {
  const spec = specWith({ version: "1.34", replicas: 2, endpoint: { allowedCidrs: ["10.0.0.0/8"] } });

  it("is the last good one with the new endpoint, until the upgrade has begun", () => {
    const waiting = specInForce(factsWith({ spec, generation: 2 }).cluster);
    expect(waiting).toMatchObject({ version: "1.33.4", replicas: 1, endpoint: spec.endpoint });
    expect(specInForce(factsWith({ spec, generation: 2, upgrade: { to: "1.34.3", stage: "priming" } }).cluster)).toBe(
      spec,
    );
  });

  it("goes back to no setting that the version which stays would refuse", () => {
    const good = specWith({ replicas: 2, featureGates: { NoSuchGateAnyMore: true } });
    expect(atVersionOf(specWith({ version: "1.34" }), good)).toEqual(specWith({ version: "1.34", replicas: 2 }));
  });
});
