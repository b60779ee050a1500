export * from "./idle.ts";
export { admitsItsOwner, workerAddresses } from "./waker-door.ts";
