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

export function examineMachine(): Promise<Finding[]> {
  return Promise.all([examine("toolchain", toolchain), examine("installer", installer)]);
}
