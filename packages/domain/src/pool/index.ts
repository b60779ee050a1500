export * from "./fit.ts";
export * from "./pool.ts";
