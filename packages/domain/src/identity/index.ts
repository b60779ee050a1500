export * from "../csv.ts";
export * from "./audit.ts";
export * from "./derived-access.ts";
export * from "./fields.ts";
export * from "./unconfirmed.ts";
export * from "./views.ts";
