export { admitsItsOwner, workerAddresses } from "../../cluster/steps/waker.ts";
export * from "./idle.ts";
