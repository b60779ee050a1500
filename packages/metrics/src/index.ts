export * from "./platform.ts";
export * from "./process.ts";
export * from "./scrape.ts";
