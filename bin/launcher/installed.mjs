import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { createCache } from "../../packages/local/src/toolchain/install.js";
import { withLock } from "../../packages/local/src/toolchain/lock.js";
import { cacheDir, projectRoot, toolBinary } from "../../packages/local/src/toolchain/prefixes.js";
import { say, sayWaiting } from "./progress.mjs";
import { readRelease, releaseDir, sourceFiles, sourceHash } from "./sources.mjs";

/**
 * Deletes in the background, as npm's 60,000 files can take minutes. It also finishes deletions that were cut short.
 * @param {string} folder
 * @returns {void}
 */
function discard(folder) {
  if (!existsSync(folder)) return;
  const cwd = dirname(folder);
  renameSync(folder, join(cwd, `discarded-${randomUUID()}`));
  const names = readdirSync(cwd).filter((name) => name.startsWith("discarded-"));
  spawn("rm", ["-rf", ...names], { cwd, detached: true, stdio: "ignore" })
    .on("error", (error) => say(`Could not delete ${names.join(", ")} in ${cwd}: ${error.message}`))
    .unref();
}

/**
 * Builds in a copy of the sources: the package may be read-only, and Node runs no TypeScript under node_modules.
 * @param {string} target
 * @param {number} lock Passed on, so that a build which outlives this process keeps the next one waiting.
 * @returns {Promise<void>}
 */
async function buildInto(target, lock) {
  say("This package holds no build of its sources, so it is built now, once. That takes a few minutes.");
  const copy = join(dirname(target), "building");
  discard(copy);
  try {
    for (const path of sourceFiles(projectRoot)) {
      mkdirSync(dirname(join(copy, path)), { recursive: true });
      copyFileSync(join(projectRoot, path), join(copy, path));
    }
    const env = { ...process.env, AIRFIELD_CACHE: cacheDir() };
    const child = spawn(toolBinary("node"), ["bin/launcher/build.mjs"], {
      cwd: copy,
      env,
      stdio: ["ignore", 2, 2, lock],
    });
    const [code] = await once(child, "exit");
    if (code !== 0) throw new Error("Airfield could not be built. Run the command again once the cause is mended.");
    rmSync(target, { recursive: true, force: true });
    renameSync(join(copy, "dist"), target);
  } finally {
    discard(copy);
  }
}

/**
 * The release for an installed package: the one that it came with, unless that is absent or older than its sources.
 * @returns {Promise<string>}
 */
export async function ensureRelease() {
  const sources = sourceHash(projectRoot);
  if (readRelease(releaseDir)?.sources === sources) return releaseDir;
  const built = join(cacheDir(), "releases", sources);
  if (readRelease(built)) return built;
  await createCache(dirname(built));
  await withLock(dirname(built), sayWaiting, async (lock) => {
    if (!readRelease(built)) await buildInto(built, lock);
  });
  return built;
}
