export * from "./choice.ts";
export * from "./entry.ts";
