export * from "./deletion.ts";
