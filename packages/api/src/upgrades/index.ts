export * from "./check.ts";
export * from "./rollouts.ts";
