export * from "./api.ts";
export * from "./platform.ts";
export * from "./processes.ts";
export * from "./serve.ts";
export * from "./sleepers.ts";
export * from "./tenant.ts";
export * from "./web.ts";
