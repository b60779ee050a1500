export * from "./connect.ts";
export * from "./deletions.ts";
export * from "./force-orphan.ts";
export * from "./orphans.ts";
export * from "./overview.ts";
export { getDatastore, listDatastores } from "./read.ts";
export * from "./scan.ts";
export * from "./service.ts";
