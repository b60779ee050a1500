export * from "./billing/index.ts";
export * from "./call.ts";
export * from "./clusters/index.ts";
export * from "./datastores/index.ts";
export * from "./identity/index.ts";
export * from "./live/index.ts";
export * from "./nodes/index.ts";
