export * from "./defragmentation.ts";
export * from "./quota.ts";
export * from "./wording.ts";
