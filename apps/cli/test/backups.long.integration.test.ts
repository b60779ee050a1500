import { eventually, startEtcd, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { runCli, withJsonOutput } from "./run-cli.ts";

const ref = { org: "default", name: "shop" };
let platform, east;

function cli(line) {
  return runCli(line.split(" "), { AIRFIELD_URL: platform.url, AIRFIELD_TOKEN: platform.token });
}

const json = withJsonOutput(cli);

beforeAll(async () => {
  [platform, east] = await Promise.all([startPlatform(), startEtcd()]);
  await platform.api.clusters.create.mutate({ ...ref, asleep: true });
  await eventually(async () => (await platform.api.clusters.get.query(ref)).status.phase === "Sleeping");
  await platform.api.admin.datastores.add.mutate({ name: "east", ...east.connection });
});
afterAll(() => Promise.all([platform?.close(), east?.close()]));

it("backs up, lists, restores and deletes", async () => {
  const { id, state } = await json("backup create shop --wait");
  expect(state).toBe("completed");
  expect((await cli("backup list shop")).stdout).toMatch(new RegExp(`^${id} +shop +manual +completed +1\\.34`, "m"));
  expect((await cli(`backup restore shop ${id} --dry-run`)).stdout).toMatch(
    /replaces everything.*\nNo account or binding/,
  );
  expect((await cli("backup undo-restore shop")).stderr).toContain("has no restore to undo");
  const { transfer } = (await json(`backup restore shop ${id} --no-backup --wait`)).status;
  expect(transfer).toMatchObject({ phase: "succeeded", undoBackupId: null });
  expect((await cli("cluster undelete shop")).stderr).toContain("No deleted cluster named shop has a backup");
  expect(await cli(`backup restore bank ${id} --as copy`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is of cluster shop, not of bank"),
  });
  await json(`backup delete ${id} --yes`);
  expect(await json("backup list shop")).toEqual({ items: [], nextCursor: null });
});

it("moves a cluster, and drains it back", async () => {
  expect(await json("admin move start default/shop --to east --yes --wait")).toMatchObject({ phase: "succeeded" });
  const { moves } = await json("admin datastore drain east --yes --wait");
  expect(moves).toMatchObject([{ clusterName: "shop", from: "east", to: "local", phase: "succeeded" }]);
  expect(await cli("admin datastore drain local --yes --wait")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/No cluster of local can move, so it was left as it is. No other datastore/),
  });
});
