import { expect, it } from "vitest";
import { keepReason } from "../src/index.ts";

const argo = "argocd.argoproj.io/sync-options";
const flux = "kustomize.toolkit.fluxcd.io/prune";

function keptOn(object, deleteClaims = false) {
  return ["Prune", "Delete"].filter((by) => keepReason(object, { by, deleteClaims }) !== undefined);
}

it.each([
  [{ annotations: { "helm.sh/resource-policy": " Keep " } }, ["Prune", "Delete"]],
  [{ annotations: { [flux]: "disabled" } }, ["Prune", "Delete"]],
  [{ labels: { [flux]: "Disabled" } }, ["Prune", "Delete"]],
  [{ annotations: { [argo]: "Validate=false, Prune=false" } }, ["Prune"]],
  [{ annotations: { [argo]: "Prune=confirm" } }, ["Prune"]],
  [{ annotations: { [argo]: "Delete=false" } }, ["Delete"]],
  [{ annotations: { [argo]: "Prune=false,Delete=confirm" } }, ["Prune", "Delete"]],
  [
    { annotations: { [argo]: "PruneLast=false", [flux]: "enabled" }, labels: { "helm.sh/resource-policy": "keep" } },
    [],
  ],
  [undefined, []],
])("keeps an object with %j on %j, even when claims are deleted", (metadata, occasions) => {
  expect(keptOn({ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata }, true)).toEqual(occasions);
});

it("keeps claims and volumes without a mark, but no other group's kind of that name", () => {
  expect(keptOn({ apiVersion: "v1", kind: "PersistentVolumeClaim" })).toEqual(["Prune", "Delete"]);
  expect(keptOn({ apiVersion: "v1", kind: "PersistentVolume" })).toEqual(["Prune", "Delete"]);
  expect(keptOn({ apiVersion: "example.test/v1", kind: "PersistentVolume" })).toEqual([]);
});
