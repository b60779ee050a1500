export * from "./sleep.ts";
