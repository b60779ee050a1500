export * from "./bundle.ts";
export * from "./cluster-facts.ts";
export * from "./health.ts";
export * from "./keeping.ts";
export * from "./preview.ts";
export * from "./release.ts";
export * from "./results.ts";
export * from "./revisions.ts";
