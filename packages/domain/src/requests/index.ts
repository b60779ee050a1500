export * from "./clusters.ts";
export * from "./operators.ts";
