import { describe, expect, it } from "vitest";
import { inHelmOrder, isDeletedBy, isHelmHook } from "../src/controllers/bundles/helm-hook-annotations.ts";
import { progressFor } from "../src/controllers/bundles/release/progress.ts";

const marked = (annotations, kind = "Job", name = "a") => ({ apiVersion: "v1", kind, metadata: { name, annotations } });

describe("Helm's annotations", () => {
  it.each([
    [" Pre-Install , post-delete", true],
    ["test", true],
    ["test-success", true],
    ["crd-install", false],
    ["", false],
  ])("helm.sh/hook: %j makes a hook: %s", (events, expected) => {
    expect(isHelmHook(marked({ "helm.sh/hook": events }))).toBe(expected);
  });

  it("order hooks by weight as a number, then by name, then by kind", () => {
    const ordered = [
      "-10 Job z",
      "-2 Job z",
      "x Job B",
      "0 ServiceAccount a",
      "0 Job a",
      "0 Gadget a",
      "0 Widget a",
      "+2 Job a",
      "10 Job a",
    ];
    const hookOf = (line) => {
      const [weight, kind, name] = line.split(" ");
      return marked({ "helm.sh/hook-weight": weight }, kind, name);
    };
    expect(ordered.toReversed().sort((left, right) => inHelmOrder(hookOf(left), hookOf(right)))).toEqual(ordered);
  });

  it.each([
    ["Job", undefined, ["before-hook-creation"]],
    ["Job", "hook-failed, Hook-Succeeded", ["hook-succeeded", "hook-failed"]],
    ["Namespace", undefined, []],
    ["PersistentVolumeClaim", "before-hook-creation,hook-succeeded", ["hook-succeeded"]],
    ["CustomResourceDefinition", "before-hook-creation,hook-succeeded,hook-failed", []],
  ])("have a %s with the policy %s deleted at %j", (kind, policy, expected) => {
    const hook = marked({ "helm.sh/hook-delete-policy": policy }, kind);
    const policies = ["before-hook-creation", "hook-succeeded", "hook-failed"] as const;
    expect(policies.filter((each) => isDeletedBy(hook, each))).toEqual(expected);
  });
});

describe("what is due in a cluster", () => {
  const bundle = { attached: true, contentRevision: 3, rolledBackTo: null };
  const begun = (change, installedRevision) =>
    progressFor({ ...bundle, ...change }, { installedRevision, progress: null });

  it.each([
    [{}, null, "install"],
    [{ rolledBackTo: 1 }, null, "install"],
    [{}, 2, "upgrade"],
    [{ rolledBackTo: 1 }, 2, "rollback"],
    [{}, 3, undefined],
    [{ attached: false }, 2, "delete"],
    [{ attached: false }, null, undefined],
  ])("for %j, with revision %s installed, is %s", (change, installed, action) => {
    expect(begun(change, installed)?.action).toBe(action);
  });

  it("goes on until the content changes or the bundle leaves", () => {
    const release = { installedRevision: 2, progress: begun({}, 2) };
    expect(progressFor(bundle, release)).toBe(release.progress);
    expect(progressFor({ ...bundle, contentRevision: 5 }, release)).toMatchObject({ action: "upgrade", revision: 5 });
    expect(progressFor({ ...bundle, attached: false }, release)?.action).toBe("delete");
  });

  it("is nothing for a bundle that comes back before anything was removed", () => {
    expect(progressFor(bundle, { installedRevision: 3, progress: begun({ attached: false }, 3) })).toBeNull();
  });
});
