export * from "./accounts.ts";
export * from "./deliveries.ts";
export * from "./feed.ts";
export * from "./hooks.ts";
export * from "./plans.ts";
export * from "./stripe.ts";
export { resumeOrganization, suspendOrganization } from "./suspension.ts";
export * from "./usage.ts";
