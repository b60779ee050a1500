import type { Command } from "commander";
import { group } from "../frame/index.ts";
import { addNodeCommands } from "../nodes/index.ts";
import { addFleetCommands } from "./admin.ts";
import { addApply } from "./apply.ts";
import { addCreate } from "./create.ts";
import { addCredential } from "./credential.ts";
import { addDelete } from "./delete.ts";
import { addEndGrace } from "./end-grace.ts";
import { addKubeconfig } from "./kubeconfig.ts";
import { addCertificates, addGet, addList, addLogs } from "./read.ts";
import { addRotate } from "./rotate.ts";
import { addSleepCommands } from "./sleep.ts";
import { addUpdate } from "./update.ts";

const commands = [
  addCreate,
  addUpdate,
  addApply,
  addList,
  addGet,
  addDelete,
  addSleepCommands,
  addKubeconfig,
  addCredential,
  addRotate,
  addCertificates,
  addLogs,
  addEndGrace,
  addNodeCommands,
];

export function addClusterCommands(program: Command): void {
  const cluster = group(program, "cluster", "Create, change and connect to control planes");
  for (const add of commands) add(cluster);
  addFleetCommands(program);
}
