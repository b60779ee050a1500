import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cacheDir, findProgram, runChecked, withLock } from "@airfield/local";

/** Runs `work` with fresh package lists. Stages run side by side and apt refuses to run twice, hence the lock. */
export async function withApt(
  wanted: string,
  work: (apt: string, env: NodeJS.ProcessEnv) => Promise<void>,
): Promise<void> {
  const apt = findProgram(["apt-get"]);
  if (apt === undefined) throw new Error(`The tests take ${wanted} from Debian's packages, and there is no apt-get.`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  await withLock(
    cacheDir(),
    () => {},
    async () => {
      await runChecked("update apt's package lists", apt, ["update"], { env });
      await work(apt, env);
    },
  );
}

/** Makes `dir` a tree like the machine's root. Nothing is installed, so the machine gains no service. */
export async function unpackPackages(apt: string, names: readonly string[], dir: string): Promise<void> {
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir);
  await runChecked(`download ${names.join(", ")}`, apt, ["download", ...names], { cwd: dir });
  for (const archive of readdirSync(dir)) {
    await runChecked(`unpack ${archive}`, "dpkg-deb", ["--extract", archive, "."], { cwd: dir });
    rmSync(join(dir, archive));
  }
}
