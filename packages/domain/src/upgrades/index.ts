export * from "./checks.ts";
export * from "./progress.ts";
export * from "./rollout.ts";
