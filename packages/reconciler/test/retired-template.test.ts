import { expect, it } from "vitest";
import { leaveRetiredTemplate } from "../src/cluster/steps/template.ts";

const rendering = { processes: [{ component: "apiServer", revision: "wanted", replicas: 1 }] };
const seen = (revision, ready, more) => ({ components: [{ component: "apiServer", revision, ready }], ...more });

it.each([
  ["stays while its API server runs on", seen("wanted", 1), 1],
  ["is left at a wake", undefined, 2],
  ["is left after a crash", seen("wanted", 0), 2],
  ["is left with a change that replaces the API server", seen("other", 1), 2],
  ["is returned to when a rollout is taken back in time", seen("other", 1, { formerServers: true }), 1],
  ["is not returned to once its API server is down", seen("other", 0, { formerServers: true }), 2],
])("the template without a probe token %s", async (_, observation, expected) => {
  const cluster = { id: "c1", templateRevision: 1 };
  const tx = { clusters: { update: async (_id, change) => Object.assign(cluster, change) } };
  await leaveRetiredTemplate({ cluster, commit: (_what, work) => work(tx) }, rendering, observation);
  expect(cluster.templateRevision).toBe(expected);
});
