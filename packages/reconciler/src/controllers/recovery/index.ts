export * from "./examiner.ts";
