import { describe, expect, it } from "vitest";
import { modeOf } from "../src/cluster/mode.ts";
import { currentPhase, deriveStatus, withDataOf } from "../src/cluster/status.ts";
import { transitions } from "../src/cluster/transitions.ts";
import { workflow } from "../src/cluster/workflow.ts";
import { blocked, done, made, waiting } from "../src/engine/step.ts";
import { factsWith, now, specWith } from "./facts.ts";

const observed = (ready) => ({ components: [{ component: "apiServer", wanted: 1, ready, restarts: 0, crash: null }] });
const conditionOf = (status, wanted) => status.conditions.find(({ type }) => type === wanted);

/** Every step is done, unless `results` says otherwise. */
function derive(facts, results = {}) {
  const usual = {
    startApiServer: made({}, { observation: observed(1) }),
    stopControlPlane: made({}, { stopped: true }),
  };
  const outcomes = workflow(modeOf(facts), facts).map((step) => {
    return { ...step, result: { ...usual, ...results }[step.name] ?? done, startedAt: now, finishedAt: now };
  });
  return deriveStatus(modeOf(facts), facts, outcomes);
}

const badFlag = { extraArgs: { scheduler: ["--tls-min-version=nope"] } };
const crashed = {
  startControllers: { ...blocked("ComponentCrashed", "It stopped."), found: { startFailure: "It stopped." } },
};

describe("deriving status", () => {
  it("gives the same again for a cluster that has converged, in each mode", () => {
    for (const cluster of [{}, { asleepSince: now }, { suspension: { reason: "Unpaid." } }]) {
      const { status } = derive(factsWith(cluster));
      expect(derive({ ...factsWith(cluster, status), now: new Date() }).status).toStrictEqual(status);
    }
  });

  it("rolls back a flag, but not a version that has served", () => {
    const spec = specWith({ version: "1.34", ...badFlag });
    const upgrade = { to: spec.version, stage: "switching" };
    const { status, upgradeIsOver } = derive(
      factsWith({ spec, generation: 2, upgrade, lastGoodSpec: specWith({ version: "1.34" }) }),
      crashed,
    );
    expect([status.version, status.failedGeneration, upgradeIsOver]).toEqual(["1.34.3", 2, true]);
    expect(conditionOf(status, "SpecApplied").message).toContain("in effect for spec.extraArgs.scheduler.");
  });

  it("says which parts of a rolled-back spec are in force", () => {
    const spec = specWith({ ...badFlag, endpoint: { allowedCidrs: ["10.0.0.0/8"] } });
    const { status } = derive(factsWith({ spec, generation: 2 }), crashed);
    expect(conditionOf(status, "SpecApplied").message).toContain(
      "in force, including the new spec.endpoint.allowedCidrs.",
    );
  });

  it("blames no settings while the datastore is down, and names that as the cause", () => {
    const facts = factsWith({ spec: specWith(badFlag), generation: 2 }, {}, { state: "lost" });
    const { status } = derive(facts, {
      ...crashed,
      startApiServer: { ...waiting("No answer.", 1), found: { observation: observed(0) } },
    });
    expect([status.phase, status.failedGeneration, conditionOf(status, "Ready").reason]).toEqual([
      "Degraded",
      null,
      "DatastoreLost",
    ]);
  });

  it("does not call a change applied while it waits for a copy", () => {
    const transfer = { kind: "move", phase: "copying" };
    const { status, running } = derive(factsWith({ spec: specWith({ replicas: 2 }), generation: 2, transfer }));
    expect([status.phase, status.observedGeneration, running]).toEqual(["Updating", 1, true]);
    expect(conditionOf(status, "SpecApplied").message).toBe(
      "Generation 2 has to wait. A move of cluster shop is under way.",
    );
  });

  it("is not Sleeping before the processes and the route have followed", () => {
    const { status } = derive(factsWith({ asleepSince: now }), { stopControlPlane: waiting("", 1) });
    expect([status.phase, conditionOf(status, "Ready").reason]).toEqual(["Updating", "FallingAsleep"]);
  });

  it("shows a resume as a start, not as a creation", () => {
    const { status } = derive(factsWith({ suspension: { reason: "Unpaid." } }));
    const { steps } = derive(factsWith({}, status), { startApiServer: waiting("", 1) }).status;
    expect(steps.filter(({ title }) => /^(Create|Issue|Reserve|Choose)/.test(title))).toEqual([]);
  });

  it("keeps a change rejected when a restore brings another version", () => {
    const { cluster } = factsWith({ spec: specWith(badFlag), generation: 2 }, { failedGeneration: 2 });
    expect(withDataOf(cluster, undefined, "1.32.3")).toMatchObject({
      generation: 3,
      status: { version: "1.32.3", failedGeneration: 3 },
    });
  });

  it("shows what was asked for before a worker has seen it", () => {
    const phases = [{}, { generation: 2 }, { asleepSince: now }, { deletionRequestedAt: now }];
    expect(phases.map((cluster) => currentPhase(factsWith(cluster).cluster))).toEqual([
      "Ready",
      "Updating",
      "Updating",
      "Deleting",
    ]);
  });
});

describe("events", () => {
  const events = (type, before, after, phase = "Ready") => {
    const having = (reason) => ({
      phase,
      conditions: [{ type, reason, message: "", status: reason === "Well" ? "True" : "False" }],
    });
    const { cluster } = factsWith({}, having(before));
    return transitions(cluster, { ...cluster.status, ...having(after) }).map((event) => [
      event.type,
      event.data.reason,
    ]);
  };

  it("tell of every change of reason, and of nothing else", () => {
    expect(events("WebhooksReachable", "Unreachable", "NodesKeptOut")).toEqual([
      ["cluster.webhooks_unreachable", "NodesKeptOut"],
    ]);
    expect(events("WebhooksReachable", "NodesKeptOut", "Well")).toEqual([["cluster.webhooks_reachable", "Well"]]);
    expect(events("DatastoreReady", "Well", "DatastoreLost")).toEqual([["cluster.condition_changed", "DatastoreLost"]]);
    expect(events("Ready", "ComponentCrashed", "DatastoreLost", "Degraded")).toEqual([
      ["cluster.degraded", "DatastoreLost"],
    ]);
    expect(events("WebhooksReachable", "Unreachable", "Unreachable")).toEqual([]);
    expect(events("EndpointReady", "InProgress", "Well")).toEqual([]);
  });
});
