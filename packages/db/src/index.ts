export * from "./change-feed.ts";
export * from "./clusters/index.ts";
export * from "./datastores/index.ts";
export * from "./history/index.ts";
export * from "./identity/index.ts";
export * from "./migrate.ts";
export * from "./store.ts";
