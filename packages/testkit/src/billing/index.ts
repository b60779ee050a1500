export * from "./receiver.ts";
export * from "./stripe.ts";
export * from "./usage-clock.ts";
