export * from "./archive.ts";
export * from "./backup.ts";
export type * from "./entry.ts";
export * from "./move.ts";
export * from "./preview.ts";
export * from "./quota.ts";
export * from "./restorable.ts";
export * from "./retention.ts";
export * from "./schedule.ts";
