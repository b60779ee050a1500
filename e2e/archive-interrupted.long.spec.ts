import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { homePath, serviceEnvironment, toolBinary, withLock } from "@airfield/local";
import {
  eventually,
  homeEnvironment,
  launcher,
  removeFolder,
  runCli,
  scratchFolder,
  startHome,
} from "@airfield/testkit";
import { expect, test } from "@playwright/test";

const safe = scratchFolder("interrupted");
const [archive, key, rebuilt] = ["airfield.archive", "master.key", "home"].map((name) => join(safe, name));
const backup = ["platform", "backup", archive];

/** Signals the command once `isDue` holds for what it has printed, and gives all that it printed. */
async function interrupt(dir, args, signal, isDue) {
  const child = spawn(launcher, args, { env: homeEnvironment(dir), detached: true });
  const closed = once(child, "close");
  let printed = "";
  child.stderr.on("data", (text) => {
    printed += text;
  });
  await eventually(() => expect(isDue(printed), printed).toBe(true));
  // A terminal signals the whole process group, and a service manager may signal only the command.
  process.kill(signal === "SIGTERM" ? child.pid : -child.pid, signal);
  await closed;
  return printed;
}

/** pg_dump opens its file and then waits for the table, so no backup can end before its signal. */
async function whileDumpsHang(dir, work) {
  const psql = spawn(toolBinary("psql"), ["--no-psqlrc", "-qAt"], { env: serviceEnvironment(dir, "postgres") });
  psql.stdin.write(`BEGIN; LOCK TABLE "Verification"; SELECT 'locked';\n`);
  await once(psql.stdout, "data");
  try {
    await work();
  } finally {
    psql.stdin.end();
    await once(psql, "close");
  }
}

test.afterAll(async () => {
  await runCli(rebuilt, ["down"]);
  removeFolder(safe);
});

test("an interrupted platform backup or restore ends at once, and leaves no unencrypted copy", async () => {
  const home = await startHome();
  const draft = homePath(home.dir, "archiveDraft");
  const isDumping = () => existsSync(join(draft, "postgres.dump"));
  try {
    await whileDumpsHang(home.dir, async () => {
      for (const signal of ["SIGINT", "SIGTERM"]) {
        expect(await interrupt(home.dir, backup, signal, isDumping), signal).toContain("No archive was written");
        expect([existsSync(draft), readdirSync(safe)], signal).toEqual([false, []]);
      }
      await interrupt(home.dir, backup, "SIGKILL", isDumping);
    });
    expect(existsSync(draft)).toBe(true);
    expect(await home.cli(["service", "start", "worker"])).toMatchObject({ code: 0 });
    expect(existsSync(draft), "the next command on the home removes it").toBe(false);

    const isQueued = (printed) => printed.includes("Waiting for another airfield command");
    await withLock(
      home.dir,
      () => {},
      async () => expect(await interrupt(home.dir, backup, "SIGTERM", isQueued)).toContain("No archive was written"),
    );

    expect(await home.cli(backup)).toMatchObject({ code: 0 });
    copyFileSync(homePath(home.dir, "masterKey"), key);
  } finally {
    await home.close();
  }

  const restore = ["platform", "restore", archive, "--master-key", key];
  for (const signal of ["SIGINT", "SIGTERM"]) {
    const printed = await interrupt(rebuilt, restore, signal, (text) => text.includes("Restoring etcd and Postgres"));
    expect(printed, signal).toContain("Interrupted");
    expect(existsSync(rebuilt), signal).toBe(false);
  }
});
