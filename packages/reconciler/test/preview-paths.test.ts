import { sameJson } from "@airfield/domain";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { changedPaths } from "../src/controllers/bundles/preview/paths.ts";

it("names what differs by keys and positions, and passes over what the server keeps", () => {
  const live = {
    metadata: { generation: 1, labels: { "app.kubernetes.io/version": "1", gone: "x" } },
    spec: { env: [{ name: "A", value: "1" }], ports: [80], volume: { emptyDir: {} } },
    status: { ready: 1 },
  };
  const after = {
    metadata: { generation: 2, labels: { "app.kubernetes.io/version": "2" } },
    spec: { env: [{ name: "A", value: "2" }], ports: [80, 443], volume: {}, added: { deep: 1 } },
  };
  const stated = ['metadata.labels["app.kubernetes.io/version"]', "spec.added.deep", "spec.env[0].value", "spec.ports"];
  expect(changedPaths(live, after, { stated: true })).toEqual(stated);
  expect(changedPaths(live, after)).toEqual([...stated, "metadata.labels.gone", "spec.volume.emptyDir"].sort());
});

it("finds a path whenever two objects differ, and never gives a value", () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("SECRET", "OTHER SECRET", 1, null),
      fc.array(tie("tree"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("a", "b.c", "constructor"), tie("tree"), { maxKeys: 2 }),
    ),
  }));
  const telling = fc.property(tree, tree, (before, after) => {
    const paths = changedPaths({ spec: before }, { spec: after });
    expect(paths.length === 0).toBe(sameJson(before, after));
    expect(paths.join()).not.toContain("SECRET");
  });
  return fc.assert(telling, { seed: 1, numRuns: 2000 });
});
