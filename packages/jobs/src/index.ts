export * from "./catalogue.ts";
export * from "./datastore-requests.ts";
export * from "./jobs.ts";
export { sweepLease } from "./leader-leases.ts";
export type { QueueOverview } from "./queues.ts";
export * from "./region-requests.ts";
export type { JobListener } from "./valkey.ts";
