// The .js files of this folder are also loaded by the launcher, on Node 20 and before any dependency is installed.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * @typedef {Record<string, string | undefined>} Environment
 * @typedef {{ title: string, dir: string, packages: Record<string, string> }} Prefix
 */

const ownFile = fileURLToPath(import.meta.url);

/** Whether this code runs as a bundle in a release's `lib`, and not from its source. */
export const isRelease = existsSync(resolve(ownFile, "../../release.json"));

export const projectRoot = resolve(ownFile, isRelease ? "../.." : "../../../../..");

/** @type {{ channel: string, core: Record<string, string>, helm: string, tests: { coredns: string, seaweedfs: string }, kubernetes: { default: string, versions: string[] } }} */
export const pins = JSON.parse(readFileSync(join(projectRoot, "infra/toolchain.json"), "utf8"));

/** @returns {boolean} */
export function isRoot() {
  return process.getuid?.() === 0;
}

/**
 * @param {Environment} environment
 * @returns {string}
 */
export function cacheDir(environment = process.env) {
  if (environment.AIRFIELD_CACHE) return resolve(environment.AIRFIELD_CACHE);
  // Under root, Postgres runs as another user, who cannot reach binaries in /root.
  if (isRoot()) return "/var/cache/airfield";
  return resolve(environment.XDG_CACHE_HOME || join(homedir(), ".cache"), "airfield");
}

/** @returns {Prefix} */
export function corePrefix() {
  // The name holds the pins, so that checkouts with different pins can share a cache.
  const dir = join(cacheDir(), `core-${Object.values(pins.core).join("-")}`);
  return { title: "Node, PostgreSQL, Valkey, etcd and Traefik", dir, packages: pins.core };
}

/**
 * @param {string} version
 * @returns {Prefix}
 */
export function kubernetesPrefix(version) {
  if (!pins.kubernetes.versions.includes(version)) {
    throw new Error(`Kubernetes ${version} is not offered. Use one of ${pins.kubernetes.versions.join(", ")}.`);
  }
  const packages = { "kubernetes-server": version, "kubernetes-client": version };
  return { title: `Kubernetes ${version}`, dir: join(cacheDir(), `kubernetes-${version}`), packages };
}

/** @returns {Prefix} */
function helmPrefix() {
  return { title: "Helm", dir: join(cacheDir(), `helm-${pins.helm}`), packages: { "kubernetes-helm": pins.helm } };
}

/** @returns {Prefix[]} */
export function defaultPrefixes() {
  return [corePrefix(), helmPrefix(), kubernetesPrefix(pins.kubernetes.default)];
}

/**
 * A conda prefix cannot be built aside and moved into place, so this file is written last to mark it whole.
 * @param {Prefix} prefix
 * @returns {string}
 */
export function completionMarker(prefix) {
  return join(prefix.dir, ".complete");
}

/**
 * @param {Prefix} prefix
 * @returns {boolean}
 */
export function isInstalled(prefix) {
  return existsSync(completionMarker(prefix));
}

/**
 * @param {"node" | "npm" | "postgres" | "initdb" | "psql" | "pg_dump" | "pg_restore" | "pg_isready" | "valkey-server" | "valkey-cli" | "etcd" | "etcdctl" | "traefik"} name
 * @returns {string}
 */
export function toolBinary(name) {
  return join(corePrefix().dir, "bin", name);
}

/**
 * @param {string} version
 * @param {string} name
 * @returns {string}
 */
export function kubernetesBinary(version, name) {
  return join(kubernetesPrefix(version).dir, "bin", name);
}

/** @returns {string} */
export function helmBinary() {
  return join(helmPrefix().dir, "bin/helm");
}
