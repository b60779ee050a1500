import { join } from "node:path";
import { supervisorFaultCode, supervisorSocket } from "@airfield/local/supervisor";
import { createLogger, forgiving } from "@airfield/log";
import { takeLock } from "./lock.ts";
import { capLog } from "./log-file.ts";
import { makeFolder } from "./private-files.ts";
import { serve } from "./server.ts";
import { Supervisor } from "./supervisor.ts";

const upkeepPeriodMs = 1000;
const maxOwnLogBytes = 1024 * 1024;

const dir = process.argv[2];
if (dir === undefined) throw new Error("Give the supervisor's folder as the only argument.");

const lock = takeLock(join(dir, "lock"));
if (lock === undefined) process.exit(0);
makeFolder({ path: dir });

const log = createLogger("supervisor", "info", forgiving(process.stderr));
const supervisor = new Supervisor(dir, log);
await serve(supervisor, supervisorSocket(dir), log);
log.info({ pid: process.pid, groups: supervisor.list().length }, "Started");

process.on("uncaughtException", (error) => {
  log.error({ error }, "Exiting after a fault; the processes run on");
  process.exit(supervisorFaultCode);
});
process.on("exit", () => supervisor.saveReadiness());
// Leaves the processes running, for the next supervisor to adopt.
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => process.exit(0));

setInterval(() => {
  if (!lock.stillHeld()) {
    supervisor.killEverything();
    process.exit(0);
  }
  supervisor.capLogs();
  supervisor.resumeDormant();
  try {
    capLog(join(dir, "supervisor.log"), maxOwnLogBytes);
  } catch (error) {
    log.warn({ error }, "Cannot keep the older part of this log");
  }
}, upkeepPeriodMs);
