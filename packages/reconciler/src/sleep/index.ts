export * from "./idle.ts";
export { workerAddresses } from "./waker-door.ts";
