import { join } from "node:path";
import { cacheDir, isRelease, projectRoot } from "./prefixes.js";

/** The source of each program. A release has it as `lib/NAME.js`. */
export const entrySources = {
  "chart-index": "packages/helm/src/fetch/index-thread.ts",
  cli: "apps/cli/src/main.ts",
  setup: "apps/worker/src/setup.ts",
  supervisor: "apps/supervisor/src/main.ts",
  worker: "apps/worker/src/main.ts",
};

/** The portal's server with all that it needs. */
export const portalFolder = join(projectRoot, isRelease ? "web" : "apps/web/.next/standalone");

/**
 * The script that Node runs.
 * @param {keyof typeof entrySources | "web"} name
 * @returns {string}
 */
export function entryPoint(name) {
  if (name === "web") return join(portalFolder, "apps/web/server.js");
  return join(projectRoot, isRelease ? `lib/${name}.js` : entrySources[name]);
}

/** An installed package may belong to another user, so nothing is written there. */
export const isInstalledPackage = isRelease || projectRoot.split("/").includes("node_modules");

/** @returns {string} */
export function compileCacheDir() {
  return isInstalledPackage ? join(cacheDir(), "compiled") : join(projectRoot, "node_modules/.cache/node");
}
