import type { Command } from "commander";
import { adminGroup, group } from "../frame/index.ts";
import { addConnectionCommands } from "./connection.ts";
import { addStoreCommands } from "./datastores.ts";
import { addDeletionCommands } from "./deletions.ts";
import { addOrphanCommands } from "./orphans.ts";
import { addQueueCommands } from "./queues.ts";
import { addScanCommand } from "./scan.ts";

export function addDatastoreCommands(program: Command): void {
  const admin = adminGroup(program);
  addDeletionCommands(group(admin, "deletion", "See and end unfinished deletions"));
  addOrphanCommands(group(admin, "orphan", "See what deleted clusters left behind"));
  const datastores = group(admin, "datastore", "Manage the etcd stores that hold clusters' data");
  addStoreCommands(datastores);
  addConnectionCommands(datastores);
  addScanCommand(datastores);
  addQueueCommands(group(admin, "queue", "See queues and workers"));
}
