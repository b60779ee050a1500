export { proxiedAgents } from "./proxy.ts";
export * from "./settings.ts";
export { misnamedSettings } from "./unknown.ts";
export { webOrigin } from "./values.ts";
