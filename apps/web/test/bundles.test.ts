import type { BundleView, ChangeAction, ClusterPreview, HealthState, SetStatus } from "@airfield/domain";
import { expect, it } from "vitest";
import { draftOf, flagsOf, requestOf, requireArchive } from "../src/features/apply/content/draft.ts";
import { destroys, groupPreviews, replaceable, tally } from "../src/features/apply/preview/changes.ts";
import { verdictOf } from "../src/features/apply/verdict.ts";

const chart = { name: "shop", version: "1.2.0", appVersion: null, url: "https://charts.example.test/shop" };
const stored = { chart, hasValues: true, namespace: "web" };
const yaml = (text: string) => ({ text, fileName: null });

it("sends nothing of a chart that was left alone, so its values stay and it needs no credentials", () => {
  expect(requestOf(draftOf(stored), stored)).toEqual({});
  expect(requestOf({ ...draftOf(stored), values: yaml(" \n") }, stored)).toEqual({});
  expect(requestOf({ ...draftOf(stored), values: yaml("a: 1") }, stored)).toEqual({ values: "a: 1" });
  expect(requestOf({ ...draftOf(stored), version: "1.3.0" }, stored)).toEqual({
    chart: { url: chart.url, version: "1.3.0" },
  });
  expect(requestOf({ ...draftOf(stored), removeValues: true, namespace: "" }, stored)).toEqual({
    values: "",
    namespace: "default",
  });
});

it("asks for no version of a chart that came by an archive's URL", () => {
  const direct = { ...stored, chart: { ...chart, url: "https://example.test/shop-1.2.0.tgz" } };
  const url = "https://example.test/shop-1.3.0.tgz";
  expect(requestOf({ ...draftOf(direct), url }, direct)).toEqual({ chart: { url } });
});

it("sends only the chosen source, and keeps a password out of the command", () => {
  const draft = { ...draftOf(undefined), manifest: yaml("kind: Pod"), url: chart.url, username: "me", password: "s3" };
  expect(requestOf({ ...draft, values: yaml("a: 1") }, undefined)).toEqual({ manifest: "kind: Pod" });
  expect(requestOf({ ...draft, source: "url" }, undefined)).toEqual({
    chart: { url: chart.url, username: "me", password: "s3" },
  });
  expect(flagsOf({ ...draft, source: "url" }, undefined)).toContain("me");
  expect(flagsOf({ ...draft, source: "url" }, undefined)).not.toContain("s3");
  expect(() => requireArchive({ ...draftOf(stored), source: "archive" }, stored)).toThrow("Choose the chart's");
});

function preview(cluster: string, actions: ChangeAction[], rest: Partial<ClusterPreview> = {}): ClusterPreview {
  const object = { apiVersion: "apps/v1", kind: "Deployment", namespace: "web", fields: [], message: "" };
  const objects = actions.map((action) => ({ ...object, action, name: action, replaceable: action === "refuse" }));
  return { cluster, unknown: null, unchanged: 0, objects, omitted: [], ...rest };
}

it("shows like clusters once, and first those that lose objects, listed or not", () => {
  const previews = [
    preview("idle", []),
    ...Array.from({ length: 50 }, (_, index) => preview(`alike-${index}`, ["change"])),
    preview("asleep", [], { unknown: "It is asleep." }),
    preview("loses", [], { omitted: [{ action: "delete", count: 7 }] }),
  ];
  expect(groupPreviews(previews).map(({ clusters }) => [clusters[0], clusters.length])).toEqual([
    ["loses", 1],
    ["asleep", 1],
    ["alike-0", 50],
    ["idle", 1],
  ]);
  expect(tally(previews, "delete")).toEqual({ objects: 7, clusters: 1 });
  expect([destroys(previews), destroys(previews.slice(0, -1))]).toEqual([true, false]);
});

it("offers each replacement once, and none that Airfield makes unasked", () => {
  const previews = [preview("a", ["replace", "refuse"]), preview("b", ["refuse"])];
  expect(replaceable(previews, ["Job/web/seed"])).toEqual(["Deployment/web/refuse", "Job/web/seed"]);
});

function bundleIn(standings: [SetStatus["state"], HealthState][], rest: Partial<BundleView> = {}): BundleView {
  const clusters = standings.map(([state, health], index) => ({
    cluster: `c${index}`,
    state,
    message: "of the state",
    health: { state: health, message: "of the health" },
  }));
  return { clusters, deleting: false, author: { name: "Ada", authorized: true }, ...rest } as BundleView;
}

it("leads with the worst that a bundle meets in any cluster", () => {
  const [well, sick, failed] = [
    ["applied", "healthy"],
    ["applied", "unhealthy"],
    ["failed", "unknown"],
  ] as [SetStatus["state"], HealthState][];
  expect(verdictOf(bundleIn([well, well])).title).toBe("It is applied and healthy in c0, c1");
  expect(verdictOf(bundleIn([well, sick]))).toMatchObject({
    title: "It is not healthy in c1",
    message: "of the health",
  });
  expect(verdictOf(bundleIn([sick, failed]))).toMatchObject({
    title: "It cannot be applied in c1",
    message: "of the state",
  });
  expect(verdictOf(bundleIn([failed], { deleting: true })).title).toBe("It cannot be removed from c0");
  for (const clusters of [[well], []]) {
    expect(verdictOf(bundleIn(clusters, { held: "Ada left." }))).toMatchObject({
      concern: "orphaned",
      message: "Ada left.",
    });
  }
  expect(verdictOf(bundleIn([], { selector: { env: "a" } })).message).toBe("No cluster has these labels now.");
});
