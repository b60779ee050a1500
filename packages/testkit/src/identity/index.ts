export * from "./mailbox.ts";
export * from "./oidc.ts";
export * from "./people.ts";
