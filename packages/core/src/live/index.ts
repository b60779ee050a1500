export * from "./events.ts";
export * from "./watch.ts";
