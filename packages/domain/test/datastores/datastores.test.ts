import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  closedBecause,
  deletionRules,
  hasAuthorizationFlaws,
  healthDiffers,
  leftoversOf,
  parseClusterSpec,
  parseEndpoints,
  pendingTeardown,
  tenantNames,
  uncheckedHealth,
} from "../../src/index.ts";

const mebibyte = 1024 ** 2;
const health = { ...uncheckedHealth(new Date(0)), sizeBytes: 10 * mebibyte, quotaBytes: 100 * mebibyte };

describe("endpoints", () => {
  it("have one form, whatever their spelling and order", () => {
    const given = ["https://B.example.test/", " a.example.test:443", "b.example.test:2379", "[0:0::1]:1"];
    expect(parseEndpoints(given)).toEqual([
      "https://[::1]:1",
      "https://a.example.test:443",
      "https://b.example.test:2379",
    ]);
  });

  it.each(["http://a:2379", "a,b", "https://a/path", "https://u:p@a", "a:0", "a:65536", "", "unix:///run/etcd"])(
    "refuse %j",
    (text) => {
      expect(() => parseEndpoints(["ok", text])).toThrow(/^endpoints\[1\]: .* Write https:\/\/HOST:PORT\.$/);
    },
  );

  it("parse to themselves, or are refused by field", async () => {
    const text = fc.oneof(
      fc.string(),
      fc.domain(),
      fc.ipV4(),
      fc.ipV6().map((address) => `[${address}]:2379`),
      fc.webUrl(),
    );
    const property = fc.property(fc.array(text, { maxLength: 3 }), (texts) => {
      let parsed: string[];
      try {
        parsed = parseEndpoints(texts);
      } catch (error) {
        return void expect(error).toMatchObject({ name: "AirfieldError", code: "invalid" });
      }
      expect(parseEndpoints(parsed)).toEqual(parsed);
      expect(parsed.join("")).not.toMatch(/[,\s]/);
    });
    await fc.assert(property, { seed: 3, numRuns: 500 });
  });
});

it.each([
  ["3.4.44", true],
  ["3.5.32", true],
  ["3.5.33", false],
  ["3.6.13", true],
  ["3.6.14", false],
  ["3.7.0", true],
  ["3.7.1", false],
  ["3.10.0-rc.1", false],
])("etcd %s has known authorisation flaws: %s", (version, flawed) => {
  expect(hasAuthorizationFlaws(version)).toBe(flawed);
});

describe("health", () => {
  it("differs for a new cause or a real change of size, and not for noise", () => {
    expect(healthDiffers(health, { ...health, sizeBytes: 10.5 * mebibyte })).toBe(false);
    expect(healthDiffers(health, { ...health, sizeBytes: 12 * mebibyte })).toBe(true);
    expect(healthDiffers(health, { ...health, cause: { code: "Refused", detail: "" } })).toBe(true);
    expect(healthDiffers({ ...health, sizeBytes: 89.9 * mebibyte }, { ...health, sizeBytes: 90 * mebibyte })).toBe(
      true,
    );
  });

  it("closes a store that is nearly full", () => {
    const store = { name: "east", state: "active", health, tenants: 1, maxTenants: null } as const;
    expect(closedBecause(store)).toBeUndefined();
    expect(closedBecause({ ...store, health: { ...health, sizeBytes: 95 * mebibyte } })).toBe(
      "Datastore east has used over 90% of its quota.",
    );
  });
});

describe("a deletion", () => {
  const platform = { AIRFIELD_DELETION_POLICY: "orphan", AIRFIELD_ORPHAN_AFTER: 60 } as const;
  const rulesOf = (deletion: object) => deletionRules(parseClusterSpec({ deletion }).spec, platform);

  it("takes the platform's policy unless the cluster has its own", () => {
    expect(rulesOf({})).toEqual({ policy: "orphan", orphanAfterSeconds: 60 });
    expect(rulesOf({ policy: "wait" })).toEqual({ policy: "wait", orphanAfterSeconds: null });
    expect(rulesOf({ policy: "retain", orphanAfter: "1h" })).toEqual({ policy: "retain", orphanAfterSeconds: 3600 });
  });

  it("leaves everything that is not known to be gone", () => {
    const placement = {
      ...tenantNames("p1"),
      active: true,
      provisionedAt: null,
      revokedAt: null,
      datastore: { id: "d", name: "east" },
    };
    const kinds = (steps: typeof pendingTeardown, revokedAt: Date | null) =>
      leftoversOf(
        { region: { id: "local", name: "local" }, id: "c1", status: { steps } },
        [{ ...placement, revokedAt }],
        "wait",
      ).map(({ kind }) => kind);
    const stopped = pendingTeardown.map((step, index) => (index < 2 ? { ...step, state: "done" as const } : step));
    expect(kinds(pendingTeardown, null)).toEqual(["route", "processes", "user", "role", "prefix"]);
    expect(kinds(stopped, null)).toEqual(["user", "role", "prefix"]);
    expect(kinds(stopped, new Date())).toEqual(["prefix"]);
  });
});
