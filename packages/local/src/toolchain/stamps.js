import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "./prefixes.js";

/** @typedef {"generate" | "web" | "worker"} StampName */

const folder = join(projectRoot, ".turbo/stamps");

/**
 * The hash of the sources as the launcher last prepared them, or "" if it never did.
 * @param {StampName} name
 * @returns {string}
 */
export function readStamp(name) {
  const path = join(folder, name);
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
  return existsSync(join(projectRoot, "apps/web/.next/BUILD_ID"));
}
