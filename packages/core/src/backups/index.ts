export * from "./backups.ts";
export * from "./restore.ts";
