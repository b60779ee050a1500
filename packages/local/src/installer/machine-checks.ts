import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  cacheDir,
  findInstaller,
  findProgram,
  installerRemedy,
  isExecutable,
  kubernetesBinary,
  pins,
  toolBinary,
} from "../toolchain/index.ts";
import { broken, examine, type Finding, ok, type Verdict, warning } from "./finding.ts";
import { checkPostgresRuns } from "./postgres.ts";

const tools = [
  "node",
  "postgres",
  "initdb",
  "psql",
  "pg_isready",
  "valkey-server",
  "valkey-cli",
  "etcd",
  "etcdctl",
  "traefik",
] as const;
const components = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"];
const watcherLimitFile = "/proc/sys/fs/inotify/max_user_instances";
const watchersPerCluster = 16;
const fewClusters = 32;

async function toolchain(): Promise<Verdict> {
  const binaries = [
    ...tools.map(toolBinary),
    ...components.map((name) => kubernetesBinary(pins.kubernetes.default, name)),
  ];
  const missing = binaries.find((path) => !isExecutable(path));
  if (missing) {
    return broken(`${missing} is missing.`, `Delete ${dirname(dirname(missing))}, and Airfield will install it again.`);
  }
  if (!findProgram(["flock"])) return broken("flock is not on the PATH.", "Install the package util-linux.");
  await checkPostgresRuns();
  return ok(`In ${cacheDir()}`);
}

function installer(): Verdict {
  const found = findInstaller();
  return found ? ok(found) : warning("Other Kubernetes versions cannot be fetched without one.", installerRemedy);
}

/** Kubernetes does not fail without a watcher: it only falls back to reading its files once a minute. */
export function fileWatchers(limit: number): Verdict {
  const clusters = Math.floor(limit / watchersPerCluster);
  const detail = `Enough for about ${clusters} clusters`;
  if (clusters >= fewClusters) return ok(detail);
  return warning(
    `${detail}. Further ones notice new certificates and revoked access up to a minute late.`,
    "As root, run sysctl fs.inotify.max_user_instances=8192",
  );
}

function watcherLimit(): Verdict {
  if (!existsSync(watcherLimitFile)) return ok("The kernel states no limit");
  return fileWatchers(Number(readFileSync(watcherLimitFile, "utf8")));
}

export function examineMachine(): Promise<Finding[]> {
  return Promise.all([
    examine("toolchain", toolchain),
    examine("installer", installer),
    examine("file watchers", watcherLimit),
  ]);
}
