import { spawnSync } from "node:child_process";

/** The machine's ids that a node's 0 to 65535 stand for. They own nothing outside the node's folder. */
export const firstId = 100_000;
export const idMap = `0 ${firstId} 65536`;

/** Arguments of `setpriv` that give up root, and then make a user namespace. */
export const asNobodyInNewUserNamespace = [
  `--reuid=${firstId}`,
  `--regid=${firstId}`,
  "--clear-groups",
  "unshare",
  "--user",
];

/** Why this machine cannot confine a node, if it cannot. */
export function confinementObstacle(): string | undefined {
  if (process.getuid?.() !== 0) return "Only root can give a user namespace the 65536 ids that a node needs.";
  const probes: [string, string[]][] = [
    ["unshare", ["--net", "true"]],
    ["setpriv", [...asNobodyInNewUserNamespace, "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true"]],
  ];
  const failed = probes.map(([program, args]) => spawnSync(program, args)).find(({ status }) => status !== 0);
  return failed && `Namespaces are unavailable: ${failed.error?.message ?? failed.stderr.toString().trim()}`;
}

/** Carries to the test files why they cannot run. */
export const obstacleVariable = "TESTKIT_NODES_OBSTACLE";
