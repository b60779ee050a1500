import { readFileSync, writeFileSync } from "node:fs";
import { createAirfieldClient } from "@airfield/client";
import { homePath, readSignIn } from "@airfield/local";
import { eventually, kubectl, removeFolder, runCli, scratchFolder } from "@airfield/testkit";
import { expect, test } from "@playwright/test";
import { fixturePath, readFixture, releases } from "../infra/compatibility/releases.ts";
import { outputOf, readAnswers, sample } from "../infra/compatibility/sample.ts";

let dir: string;
const cli = async (...args: string[]) => outputOf(await runCli(dir, args, { env: { AIRFIELD_ORG: "default" } }));

test.beforeEach(() => {
  dir = scratchFolder("home");
});

test.afterEach(async () => {
  await cli("down");
  removeFolder(dir);
});

for (const release of releases()) {
  test(`what ${release} stored opens whole, and its backup restores under a new master key`, async () => {
    const key = fixturePath(release, "test-only-master.key");
    await cli("platform", "restore", fixturePath(release, "platform.archive"), "--master-key", key, "--new-ports");
    const signIn = readSignIn(dir);
    const recorded = readFixture(release, "answers.json");
    const answers = await readAnswers(signIn, Object.keys(recorded));
    for (const [path, items] of Object.entries(recorded)) {
      expect(items.length, path).toBeGreaterThan(0);
      for (const item of items) {
        expect(
          answers[path].find(({ id, name }) => id === item.id && name === item.name),
          path,
        ).toMatchObject(item);
      }
    }

    // A rotation opens every sealed value. The worker then starts again, without the former key.
    const { keys, warnings } = JSON.parse(await cli("admin", "master-key", "rotate", "--yes", "--wait", "-o", "json"));
    expect({ warnings, former: keys[1].values }).toEqual({ warnings: [], former: 0 });
    const keyFile = homePath(dir, "masterKey");
    writeFileSync(keyFile, readFileSync(keyFile, "utf8").trim().split("\n").at(-1));
    for (const action of ["stop", "start"]) await cli("service", action, "worker");

    const cluster = { org: "default", name: sample.cluster };
    const api = createAirfieldClient(signIn);
    const read = async (...args: string[]) =>
      outputOf(await kubectl((await api.clusters.kubeconfig.mutate(cluster)).kubeconfig, ["get", ...args]));
    const word = async () => atob(await read("secret", sample.secret, "-o", "jsonpath={.data.word}"));
    expect(await eventually(word, { timeoutMs: 120_000, intervalMs: 1000 })).toBe(sample.word);
    expect(await read("configmaps")).not.toContain(sample.deletedAfterBackup);

    const [backup] = recorded["/orgs/default/backups"];
    await cli("backup", "restore", sample.cluster, backup.id, "--yes", "--wait", "--timeout", "180s");
    expect(await read("configmaps")).toContain(sample.deletedAfterBackup);
    expect(await word()).toBe(sample.word);
  });
}
