export * from "./account.ts";
export * from "./hook.ts";
export * from "./money.ts";
export * from "./period.ts";
export * from "./plan.ts";
export * from "./pod-size.ts";
export * from "./spans.ts";
export * from "./usage.ts";
