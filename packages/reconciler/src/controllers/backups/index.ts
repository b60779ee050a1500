export { expireBackups, requestScheduledBackups, sweepBackups } from "./upkeep.ts";
export { workOnBackup } from "./work.ts";
