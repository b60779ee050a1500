export * from "./bundle.ts";
export * from "./results.ts";
