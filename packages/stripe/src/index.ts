export * from "./meter-events.ts";
export * from "./payment-events.ts";
