export * from "../controllers/regions/health.ts";
export * from "./driver.ts";
export * from "./runtimes.ts";
