export { backupRoutes } from "./backups.ts";
export { moveRoutes } from "./moves.ts";
