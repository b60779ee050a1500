import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { installPrefix } from "../../packages/local/src/toolchain/install.js";
import { withLock } from "../../packages/local/src/toolchain/lock.js";
import { defaultPrefixes, isInstalled, projectRoot, toolBinary } from "../../packages/local/src/toolchain/prefixes.js";
import { runChecked } from "../../packages/local/src/toolchain/programs.js";
import { isWebBuilt, readStamp, writeStamp } from "../../packages/local/src/toolchain/stamps.js";
import { dependencyState } from "./dependencies.mjs";
import { toolEnvironment } from "./environment.mjs";
import { sayWaiting, step } from "./progress.mjs";
import { readRelease, releaseDir, sourceHash } from "./sources.mjs";

/**
 * @param {string} purpose
 * @param {string} command
 * @param {string[]} args
 * @returns {Promise<string>}
 */
function runTool(purpose, command, args) {
  return runChecked(purpose, command, args, { cwd: projectRoot, env: toolEnvironment() });
}

/** @returns {Promise<void>} */
async function installDependencies() {
  const state = dependencyState(projectRoot);
  if (state === "current") return;
  // `npm ci` starts by deleting node_modules, which a running home is using.
  const verb = state === "missing" ? ["ci"] : ["install", "--no-save"];
  const args = [...verb, "--include=dev", "--include=optional", "--ignore-scripts"];
  await step("Installing npm packages", () => runTool("install npm packages", toolBinary("npm"), args));
}

/** @returns {string} */
function schemaHash() {
  const schemas = readdirSync(join(projectRoot, "prisma"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".prisma"))
    .map((name) => join("prisma", name));
  const hash = createHash("sha256");
  for (const path of ["packages/db/package.json", ...schemas.sort()])
    hash.update(readFileSync(join(projectRoot, path)));
  return hash.digest("hex");
}

/** @returns {boolean} */
function isGenerated() {
  return existsSync(join(projectRoot, "packages/db/src/generated")) && readStamp("generate") === schemaHash();
}

/** @returns {Promise<void>} */
async function generate() {
  if (isGenerated()) return;
  const hash = schemaHash();
  await step("Generating the database client", () =>
    runTool("generate the database client", "turbo", ["run", "generate"]),
  );
  writeStamp("generate", hash);
}

/** @returns {Promise<void>} */
export async function installToolchain() {
  for (const prefix of defaultPrefixes()) {
    if (!isInstalled(prefix)) await step(`Installing ${prefix.title}`, () => installPrefix(prefix, sayWaiting));
  }
}

/**
 * Installs whatever is missing. With nothing missing it starts no process, as every CLI call passes through here.
 * @returns {Promise<void>}
 */
export async function setUp() {
  await installToolchain();
  if (dependencyState(projectRoot) === "current" && isGenerated()) return;
  await withLock(projectRoot, sayWaiting, async () => {
    await installDependencies();
    await generate();
  });
}

/**
 * Builds the portal if its sources changed, and stamps the sources, so that `up` restarts what is out of date.
 * @returns {Promise<void>}
 */
export async function build() {
  if (process.env.AIRFIELD_SKIP_BUILD === "1" && isWebBuilt()) return;
  await withLock(projectRoot, sayWaiting, async () => {
    // Asked first, because even a cache hit would rewrite the files of a running portal.
    /** @type {{ tasks: { taskId: string, hash: string }[] }} */
    const plan = JSON.parse(await runTool("hash the sources", "turbo", ["run", "build", "--dry-run=json"]));
    const hashOf = (/** @type {string} */ app) => {
      const task = plan.tasks.find(({ taskId }) => taskId === `@airfield/${app}#build`);
      if (!task) throw new Error(`turbo lists no build task for apps/${app}.`);
      return task.hash;
    };
    if (!isWebBuilt() || readStamp("web") !== hashOf("web")) {
      writeStamp("web", "");
      await step("Building the portal", () => runTool("build the portal", "turbo", ["run", "build"]));
      writeStamp("web", hashOf("web"));
    }
    writeStamp("worker", hashOf("worker"));
  });
}

/**
 * Brings `dist` up to date: the one build output behind the npm package and the image.
 * @returns {Promise<void>}
 */
export async function buildRelease() {
  await build();
  await withLock(projectRoot, sayWaiting, async () => {
    const wanted = { sources: sourceHash(projectRoot), portal: readStamp("web") };
    if (isDeepStrictEqual(readRelease(releaseDir), wanted)) return;
    const args = [join(projectRoot, "infra/release/assemble.ts"), releaseDir];
    await step("Bundling the programs", () => runTool("bundle the programs", toolBinary("node"), args));
    // Written last, since it marks the folder as whole.
    writeFileSync(join(releaseDir, "release.json"), `${JSON.stringify(wanted)}\n`);
  });
}
