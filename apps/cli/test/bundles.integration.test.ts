import { eventually, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { runCli } from "./run-cli.ts";

const org = "default";
const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: one}\n";
let platform;

beforeAll(async () => {
  platform = await startPlatform({ worker: false });
  await platform.api.clusters.create.mutate({ org, name: "shop", labels: { env: "test", team: "web" } });
  await platform.api.clusters.create.mutate({ org, name: "lab", labels: { env: "test" } });
});
afterAll(() => platform?.close());

function cli(line, stdin = manifest) {
  const env = { AIRFIELD_URL: platform.url, AIRFIELD_TOKEN: platform.token, AIRFIELD_HOME: platform.home };
  return runCli(line.split(" "), env, stdin);
}

async function clustersAfter(line) {
  const { code, stdout, stderr } = await cli(`${line} -o json`);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout).clusters.map(({ cluster }) => cluster);
}

it("manages a bundle from its creation to its deletion", async () => {
  expect(await clustersAfter("bundle create cni -f - -l env=test")).toEqual(["lab", "shop"]);
  expect(await clustersAfter("bundle update cni -l env=test,team=web")).toEqual(["shop"]);
  expect((await cli("bundle list")).stdout).toMatch(/cni +2 +1 +\S*team=web\S* +1 applying/);

  const waited = await cli("bundle update cni --cluster lab --wait --timeout 1s");
  expect(waited).toMatchObject({ code: 1, stderr: expect.stringMatching(/Gave up waiting.*\s+lab: applying, 0 of 1/) });

  const deletion = cli("bundle delete cni --yes --wait");
  await eventually(async () => (await platform.api.bundles.get.query({ org, name: "cni" })).deleting);
  await platform.core.store.bundles.removeEmptied();
  expect(await deletion).toMatchObject({ code: 0, stdout: "Deleted bundle cni.\n" });
  await platform.core.store.bundleFiles.removeUnused({ madeBefore: new Date() });
  expect(await platform.sql(`SELECT FROM "BundleFile"`)).toEqual([]);
  const { items } = await platform.api.audit.list.query({ org });
  expect(items.map(({ action }) => action)).toEqual(
    expect.arrayContaining(["bundle.create", "bundle.update", "bundle.delete"]),
  );
});

it.each([
  ["bundle create one -f -", manifest, "--cluster NAME, or --selector"],
  ["bundle create one -f - --cluster absent", manifest, 'cluster: There is no cluster "absent"'],
  ["bundle create one --chart https://me:secret@127.0.0.1/web --cluster shop", "", "--password-file"],
  ["bundle create one -f - -l env!=test", manifest, "key=value"],
  ["bundle create one -f - --cluster shop", "apiVersion: v1\nkind: Pod", "metadata.name"],
])("refuses `%s`, and stores nothing", async (line, stdin, message) => {
  expect(await cli(line, stdin)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(await platform.sql(`SELECT FROM "ManifestBundle" UNION ALL SELECT FROM "BundleFile"`)).toEqual([]);
});

it("refuses an empty selector, a second bundle of a name, and more than 500", async () => {
  onTestFinished(async () => void (await platform.sql(`DELETE FROM "ManifestBundle"`)));
  const create = (name, selector = { env: "none" }) =>
    platform.api.bundles.create.mutate({ org, name, manifest, selector });
  await expect(create("all", {})).rejects.toThrow("selector: This is empty");
  await create("bundle-0");
  await platform.sql(`INSERT INTO "ManifestBundle"
    SELECT (jsonb_populate_record(b, jsonb_build_object('id', 'copy' || n, 'name', 'bundle-' || n))).*
    FROM "ManifestBundle" b, generate_series(1, 498) n WHERE b.name = 'bundle-0'`);
  await platform.sql(`INSERT INTO "BundleRevision"
    SELECT (jsonb_populate_record(r, jsonb_build_object('bundleId', 'copy' || n))).*
    FROM "BundleRevision" r, generate_series(1, 498) n`);
  await create("last");
  await expect(create("bundle-0")).rejects.toThrow("exists");
  await expect(create("one-more")).rejects.toThrow("the limit");
});
