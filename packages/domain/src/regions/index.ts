export * from "./health.ts";
export * from "./region.ts";
