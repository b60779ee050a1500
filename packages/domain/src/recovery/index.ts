export * from "./diagnosis.ts";
export * from "./window.ts";
