import { tokenOfLink } from "@airfield/testkit/identity";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { newOrg, statusOf } from "./support.ts";

it("keeps a deleted organisation, closed to newcomers, until its last cluster has gone", async () => {
  const sim = await simulate();
  const org = await newOrg(sim);
  await sim.api.clusters.create.mutate({ org, name: "shop" });
  const { url } = await sim.api.invitations.create.mutate({ org, email: "late@example.test" });
  const { id } = await sim.api.orgs.delete.mutate({ org });
  expect((await sim.api.clusters.get.query({ org, name: "shop" })).status.phase).toBe("Deleting");
  expect(await sim.core.store.organizations.removeIfEmptied(id)).toBe(false);
  expect(await statusOf(sim.api.apiKeys.create.mutate({ org, name: "ci", role: "viewer" }))).toBe(409);
  expect(await statusOf(sim.api.invitations.preview.mutate({ token: tokenOfLink(url) }))).toBe(404);
  await sim.settle();
  expect(await statusOf(sim.api.orgs.get.query({ org }))).toBe(404);
});
