export * from "./settings.ts";
export * from "./unsupported.ts";
