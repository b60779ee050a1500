export * from "./billing/stripe.ts";
export type { ErrorBody } from "./errors.ts";
export { exampleOf } from "./http/examples.ts";
export * from "./http/handler.ts";
export * from "./http/metrics.ts";
export * from "./http/openapi.ts";
export { bodyLimits } from "./request-body.ts";
export * from "./router.ts";
export type { ApiContext } from "./trpc.ts";
