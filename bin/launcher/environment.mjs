import { delimiter, dirname, join } from "node:path";
import { compileCacheDir } from "../../packages/local/src/toolchain/entry-points.js";
import {
  cacheDir,
  kubernetesBinary,
  pins,
  projectRoot,
  toolBinary,
} from "../../packages/local/src/toolchain/prefixes.js";
import { quietEnvironment } from "../../packages/local/src/toolchain/quiet.js";

/** @returns {Record<string, string | undefined>} */
export function cliEnvironment() {
  return {
    ...process.env,
    ...quietEnvironment,
    AIRFIELD_CACHE: cacheDir(),
    AIRFIELD_LAUNCHER: join(projectRoot, "bin/airfield"),
    NODE_COMPILE_CACHE: compileCacheDir(),
  };
}

/**
 * For builds, tests and benchmarks: the pinned tools and the project's own come first on the PATH.
 * @returns {Record<string, string | undefined>}
 */
export function toolEnvironment() {
  const folders = [
    dirname(toolBinary("node")),
    dirname(kubernetesBinary(pins.kubernetes.default, "kubectl")),
    join(projectRoot, "node_modules/.bin"),
  ];
  return { ...cliEnvironment(), PATH: [...folders, process.env.PATH].filter(Boolean).join(delimiter) };
}
