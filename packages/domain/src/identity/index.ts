export * from "../csv.ts";
export * from "./audit.ts";
export * from "./fields.ts";
export * from "./views.ts";
