export type { ApiInputs, ApiOutputs, AppRouter } from "@airfield/api";
export * from "./client.ts";
export * from "./failure.ts";
export * from "./updates.ts";
