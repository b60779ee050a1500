export * from "./diagnosis.ts";
export * from "./recovery.ts";
