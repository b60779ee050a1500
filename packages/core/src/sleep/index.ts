export * from "./requests.ts";
export * from "./status.ts";
