export * from "./clock.ts";
export * from "./control-plane.ts";
export type { Step } from "./driver.ts";
export * from "./queues.ts";
export * from "./runtime.ts";
export * from "./simulation.ts";
export type { SimulatedTenant } from "./tenant.ts";
export type { TenantData } from "./tenant-data.ts";
export type { SimulatedWorker } from "./workers.ts";
