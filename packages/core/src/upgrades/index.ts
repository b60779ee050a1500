export * from "./check.ts";
export * from "./rollouts.ts";
export * from "./start-rollout.ts";
