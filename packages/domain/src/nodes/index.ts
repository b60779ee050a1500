export * from "./dependence.ts";
export * from "./reach.ts";
export * from "./views.ts";
