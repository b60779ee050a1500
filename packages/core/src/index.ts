export * from "./call.ts";
export * from "./clusters/index.ts";
export * from "./datastores/index.ts";
export * from "./identity/index.ts";
export * from "./live/index.ts";
