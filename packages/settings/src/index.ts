export { proxiedAgents } from "./proxy.ts";
export * from "./settings.ts";
export { defaultWakerPorts } from "./sleep.ts";
export { misnamedSettings } from "./unknown.ts";
export { webOrigin } from "./values.ts";
