// The installer: what sets up, starts, inspects and archives a home. The runtime is "@airfield/local/runtime".

export * from "./archive/index.ts";
export { saveHome } from "./home/home.ts";
export * from "./home/index.ts";
export { claimPortBlock } from "./home/ports.ts";
export { portText } from "./home/settings.ts";
export { connectSupervisor, startSupervisor } from "./home/supervision.ts";
export * from "./installer/index.ts";
export { acceptsConnections, canListen, loopback } from "./machine/ports.ts";
export * from "./router/index.ts";
export * from "./supervisor/index.ts";
export * from "./toolchain/index.ts";
