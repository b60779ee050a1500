export * from "./auth.ts";
export { userActor } from "./identify.ts";
export type { Mail, Mailer } from "./mailer.ts";
export * from "./secrets.ts";
export type { AuthServices } from "./services.ts";
