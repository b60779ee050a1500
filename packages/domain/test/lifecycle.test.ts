import { describe, expect, it } from "vitest";
import { admit, operations, requireAdmission, servedVersion, waitsFor, wantsUpgrade } from "../src/index.ts";

const at = new Date(0);
const ready = {
  name: "shop",
  organizationName: "acme",
  generation: 2,
  spec: { version: "1.33.4" },
  status: { version: "1.33.4", failedGeneration: null },
  firstReadyAt: at,
  ...{ asleepSince: null, deletionRequestedAt: null, upgrade: null, rotation: null, transfer: null },
  ...{ window: null, suspension: null },
};
const upgradeAt = (stage) => ({ ...ready, spec: { version: "1.34.3" }, upgrade: { to: "1.34.3", stage } });
const transferAt = (kind, phase) => ({ ...ready, transfer: { kind, phase } });
const having = (verdict, cluster) => operations.filter((operation) => admit(cluster, operation).verdict === verdict);

describe("admitting operations", () => {
  it("lets everything go ahead on a Ready cluster, also after a transfer that has ended", () => {
    for (const cluster of [ready, transferAt("move", "succeeded"), transferAt("restore", "failed")])
      expect(having("go", cluster)).toEqual(operations);
  });

  it.each([
    [
      "a deletion",
      { ...ready, deletionRequestedAt: at },
      [],
      operations.filter((o) => !["suspend", "delete"].includes(o)),
    ],
    ["sleep", { ...ready, asleepSince: at }, ["update", "upgrade"], ["rotation", "recover"]],
    ["an upgrade's backup", upgradeAt("fetching"), ["update"], []],
    ["an upgrade that has begun", upgradeAt("priming"), ["move", "sleep"], ["restore"]],
    ["an upgrade that has clients", upgradeAt("switching"), ["move", "sleep"], ["upgrade", "restore"]],
    ["a queued move", transferAt("move", "queued"), [], ["move"]],
    [
      "a move's copy",
      transferAt("move", "copying"),
      ["update", "upgrade", "rotation", "wake", "recover"],
      ["restore", "move"],
    ],
    ["a restore's check", transferAt("restore", "checking"), [], ["upgrade", "restore", "move"]],
    ["a recovery window", { ...ready, window: {} }, [], ["sleep"]],
  ])("knows what waits and what is refused during %s", (_, cluster, waits, refused) => {
    expect({ waits: having("wait", cluster), refused: having("refuse", cluster) }).toEqual({ waits, refused });
  });

  it("leaves a suspended cluster only to the operator, and to its deletion", () => {
    const suspended = { ...ready, suspension: { reason: "Unpaid." } };
    expect(having("go", suspended)).toEqual(["move", "suspend", "delete"]);
    expect(() => requireAdmission(suspended, "use")).toThrow("Organisation acme is suspended: Unpaid.");
    expect(admit(suspended, "administer")).toEqual({ verdict: "go" });
  });

  it("gives the way out with a refusal", () => {
    expect(() => requireAdmission({ ...ready, asleepSince: at }, "connect", "join nodes")).toThrow(
      "Cluster shop is asleep. To join nodes, wake it with `airfield cluster wake shop --wait`.",
    );
    expect(admit({ ...ready, rotation: { target: "ca", confirmed: false } }, "reissue").message).toContain("Confirm");
  });

  it("holds back an upgrade that was accepted before a restore", () => {
    expect(waitsFor(transferAt("restore", "checking"), "upgrade")).toBe("A restore of cluster shop is under way.");
  });
});

describe("a cluster's version", () => {
  it("is the new one from the moment that it has clients", () => {
    expect(["fetching", "priming", "starting", "switching"].map((stage) => servedVersion(upgradeAt(stage)))).toEqual([
      ...["1.33.4", "1.33.4", "1.33.4", "1.34.3"],
    ]);
  });

  it("needs no upgrade before the first start, or once the upgrade was rolled back", () => {
    const asked = upgradeAt("priming");
    expect(wantsUpgrade(asked)).toBe(true);
    expect(wantsUpgrade({ ...asked, status: { version: null, failedGeneration: null } })).toBe(false);
    expect(wantsUpgrade({ ...asked, status: { version: "1.33.4", failedGeneration: 2 } })).toBe(false);
  });
});
