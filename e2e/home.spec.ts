import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runProgram, toolBinary } from "@airfield/local";
import { airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

const environmentOf = ({ pid }) => readFileSync(`/proc/${pid}/environ`, "utf8");

test("the stores refuse callers without credentials, and no secret is on a command line", async ({ home }) => {
  const running = Object.fromEntries((await airfieldJson(home, "status")).services.map((each) => [each.name, each]));
  const run = (tool, args, env) => runProgram(toolBinary(tool), args, { env, timeout: 30_000 });
  const { PGPASSWORD, ...postgres } = await airfieldJson(home, "service env postgres");
  expect((await run("psql", ["-w", "-c", "SELECT 1"], { ...postgres, PGPASSWORD })).code).toBe(0);
  expect((await run("psql", ["-w", "-c", "SELECT 1"], postgres)).stderr).toContain("no password supplied");
  expect((await run("valkey-cli", ["-p", String(running.valkey.port), "PING"], {})).stdout).toContain("NOAUTH");
  const { ETCDCTL_CERT, ETCDCTL_KEY, ...etcd } = await airfieldJson(home, "service env etcd");
  expect((await run("etcdctl", ["user", "list"], { ...etcd, ETCDCTL_CERT, ETCDCTL_KEY })).stdout).toContain("root");
  expect((await run("etcdctl", ["--command-timeout=1s", "get", "key"], etcd)).stderr).toContain("deadline exceeded");

  const headers = { authorization: `Bearer ${readFileSync(join(home.dir, "keys/metrics.token"), "utf8")}` };
  for (const { port } of [running.web, running.worker]) {
    const url = `http://127.0.0.1:${port}/metrics`;
    expect([(await fetch(url)).status, (await fetch(url, { headers })).status]).toEqual([401, 200]);
  }

  const commandLines = Object.values(running).map(({ pid }) => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
  for (const secret of Object.values(JSON.parse(readFileSync(join(home.dir, "keys/services.json"), "utf8")))) {
    expect(commandLines.join()).not.toContain(secret);
  }
  expect(environmentOf(running.worker)).toContain("AIRFIELD_MASTER_KEY_FILE");
  expect(environmentOf(running.web)).not.toMatch(/AIRFIELD_(MASTER_KEY|HOME)/);
});
