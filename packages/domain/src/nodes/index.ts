export * from "./dependence.ts";
export * from "./views.ts";
