export * from "./bundles.ts";
export * from "./read.ts";
