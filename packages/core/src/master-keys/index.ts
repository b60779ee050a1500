export * from "./rotation.ts";
export * from "./sealer.ts";
