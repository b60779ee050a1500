import { eventually } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { createTenant, org, startLightPlatform } from "./datastores/support.ts";

it("denies a revoked kubeconfig on the old version while the new one cannot be fetched", async () => {
  const p = await startLightPlatform();
  onTestFinished(() => p.close());
  let applied;
  p.startWorker({
    runtime: {
      ...p.runtime,
      prepare: async (version) =>
        version.startsWith("1.34") ? { state: "failed", cause: "No network." } : { state: "ready" },
      apply(bundle, epoch) {
        applied = bundle;
        return p.runtime.apply(bundle, epoch);
      },
    },
  });
  const { store } = p.core;
  const { id, name } = await createTenant(p, "shop", { spec: { version: "1.33" } });
  const key = await p.api.apiKeys.create.mutate({ org, name: "deploy", role: "member" });
  await eventually(() => p.clientFor(key.token).clusters.kubeconfig.mutate({ org, name }));
  const { processes } = applied;

  await store.clusters.update(id, { lastGoodSpec: (await store.clusters.get(id)).spec });
  await p.api.clusters.update.mutate({ org, name, spec: { version: "1.34" }, force: true });
  await eventually(async () => expect(JSON.stringify((await store.clusters.get(id)).status)).toContain("No network."));
  await p.api.apiKeys.revoke.mutate({ org, id: key.id });

  const [accessId] = await store.grants.revokedAccessIds(id, new Date());
  await eventually(() => applied.files.some(({ content }) => content.includes(accessId)));
  expect(applied.processes).toEqual(processes);
});
