import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { portalFolder } from "./entry-points.js";
import { isRelease, projectRoot } from "./prefixes.js";

/** @typedef {"generate" | "web" | "worker"} StampName */

const folder = join(projectRoot, ".turbo/stamps");

/**
 * The hash of the sources as the launcher last prepared them, or "" if it never did.
 * @param {StampName} name
 * @returns {string}
 */
export function readStamp(name) {
  const path = isRelease ? join(projectRoot, "release.json") : join(folder, name);
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

/**
 * @param {StampName} name
 * @param {string} hash
 * @returns {void}
 */
export function writeStamp(name, hash) {
  if (readStamp(name) === hash) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), hash);
}

/** @returns {boolean} */
export function isWebBuilt() {
  return existsSync(join(portalFolder, "apps/web/.next/static"));
}
