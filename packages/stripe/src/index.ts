export * from "./client.ts";
export * from "./invoices.ts";
export * from "./meter-events.ts";
export * from "./payment-events.ts";
