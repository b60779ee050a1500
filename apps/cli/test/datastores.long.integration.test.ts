import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, startEtcd, startPlatform, type TestPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { runCli, withJsonOutput } from "./run-cli.ts";

let platform: TestPlatform;
beforeAll(async () => {
  platform = await startPlatform();
});
afterAll(() => platform?.close());

const cli = (line: string) =>
  runCli(line.split(" "), { AIRFIELD_URL: platform.url, AIRFIELD_TOKEN: platform.token, AIRFIELD_HOME: platform.home });

const json = withJsonOutput(cli);

function saved(name: string, text: string): string {
  writeFileSync(join(platform.home, name), text);
  return join(platform.home, name);
}

it("manages a datastore from adding it to removing it", async () => {
  const east = await startEtcd();
  onTestFinished(() => east.close());
  const { endpoints, caCertificate, adminCertificate, adminKey, signerCertificate, signerKey } = east.connection;
  const admin = `--admin-cert ${saved("root.crt", adminCertificate)} --admin-key ${saved("root.key", adminKey)}`;
  const signer = `--signer-cert ${saved("clients.crt", signerCertificate)} --signer-key ${saved("clients.key", signerKey)}`;
  const connection = `--endpoint ${endpoints[0]} --ca ${saved("ca.crt", caCertificate)} ${admin} ${signer}`;

  expect(await json(`admin datastore add east ${connection} --max-tenants 3`)).toMatchObject({ maxTenants: 3 });
  expect(await json(`admin datastore credentials east ${admin}`)).toMatchObject({ healthy: true });
  expect(await json("admin datastore limit east none")).toMatchObject({ maxTenants: null });
  expect(await json("admin datastore cordon east")).toMatchObject({ state: "cordoned" });
  expect(await json("admin datastore uncordon east")).toMatchObject({ state: "active" });

  await east.etcdctl(["put", "/old/key", "value"]);
  expect((await json("admin datastore scan east")).items).toEqual([{ kind: "prefix", name: "/old/", keys: 1 }]);
  await json("admin datastore clean east --prefix /old/ --reason Unowned");
  await eventually(async () => (await platform.api.admin.orphans.list.query({})).items.length === 0);
  expect((await east.etcdctl(["get", "/old/key"])).stdout).toBe("");
  expect(await json("admin datastore remove east")).toMatchObject({ state: "removed" });
});

it("says that --org does not narrow an admin command", async () => {
  const warning = expect.stringContaining("warning: --org");
  expect(await cli("admin deletion list --org default")).toMatchObject({ code: 0, stderr: warning });
  expect((await cli("admin deletion list")).stderr).not.toContain("--org");
});

it.each([
  "admin hook create --url http://127.0.0.1:1/hooks --org default",
  "--org default admin deletion orphan --datastore local --reason Gone",
  "admin orphan write-off --datastore local --reason Gone --org default",
])("refuses `%s`, which would reach every organisation", async (line) => {
  const newest = async () => (await platform.api.admin.audit.list.query({ limit: 1 })).items;
  const before = await newest();
  expect(await cli(line)).toMatchObject({ code: 2, stderr: expect.stringContaining("error: --org") });
  expect(await newest()).toEqual(before);
});
