export * from "./runtimes.ts";
