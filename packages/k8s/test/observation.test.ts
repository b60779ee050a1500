import { parseKubernetesSettings } from "@airfield/domain";
import { expect, it } from "vitest";
import { fingerprint, keys } from "../src/runtime/names.ts";
import { namespaceLabels } from "../src/runtime/objects/manifest.ts";
import { observeSite } from "../src/runtime/observation.ts";
import { settingsFingerprint } from "../src/runtime/record.ts";
import { nextStep } from "../src/runtime/rollout.ts";

const settings = parseKubernetesSettings({});

function observe({ wanted = [], pods = [], appliedWith = settingsFingerprint(settings) }) {
  const site = { objects: new Map(), pods };
  const record = { hash: "h", settings: appliedWith, wanted, step: nextStep(site, wanted, undefined), objects: {} };
  const metadata = { labels: namespaceLabels("c1"), annotations: { [keys.record]: JSON.stringify(record) } };
  return observeSite({ ...site, namespace: { metadata } }, "c1", settings);
}

function server(revision, ready) {
  const metadata = { labels: { [keys.role]: "api-server" }, annotations: { [keys.revision]: revision } };
  return { metadata, status: { conditions: [{ type: "Ready", status: ready }] } };
}

it("says that a new API server has clients once one of its pods is ready, although an old one still is", () => {
  const wanted = [{ component: "apiServer", revision: "new", replicas: 2 }];
  const stageWith = (ready) => observe({ wanted, pods: [server("old", "True"), server("new", ready)] }).apiServer;
  expect([stageWith("False"), stageWith("True")]).toEqual(["starting", "serving"]);
});

it("applies a cluster again whose objects the first release wrote, since its API server pods could not start", () => {
  expect(observe({}).applyNeeded).toBe(false);
  expect(observe({ appliedWith: fingerprint(settings) }).applyNeeded).toBe(true);
});
