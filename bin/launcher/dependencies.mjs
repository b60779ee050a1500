import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {Record<string, { version?: string, optional?: boolean }>} LockedPackages */

/**
 * @param {string} path
 * @returns {LockedPackages}
 */
function readPackages(path) {
  return JSON.parse(readFileSync(path, "utf8")).packages;
}

/**
 * Compares the lockfile with the record that npm writes at the end of an install, whoever ran it.
 * @param {string} root
 * @returns {"missing" | "outdated" | "current"}
 */
export function dependencyState(root) {
  const record = join(root, "node_modules/.package-lock.json");
  if (!existsSync(record)) return "missing";
  const installed = readPackages(record);
  const matches = Object.entries(readPackages(join(root, "package-lock.json"))).every(([path, wanted]) => {
    const found = installed[path];
    // Optional packages include the binaries of other platforms.
    if (!found) return path === "" || wanted.optional === true;
    return found.version === wanted.version;
  });
  return matches ? "current" : "outdated";
}
