export * from "./driver.ts";
export * from "./health.ts";
export * from "./runtimes.ts";
