export * from "./account.ts";
export * from "./after-restore.ts";
export * from "./api-keys.ts";
export * from "./audit.ts";
export {
  authorize,
  cappedByKey,
  changeAccess,
  holdCredential,
  holdRights,
  keyIdOf,
  makerOf,
  requireLiveCredential,
  requireOperator,
} from "./authorize.ts";
export * from "./bootstrap.ts";
export * from "./bundle-holds.ts";
export * from "./invitations.ts";
export * from "./joining.ts";
export * from "./members.ts";
export * from "./organizations.ts";
export * from "./passwords.ts";
export * from "./personal-tokens.ts";
export * from "./unconfirmed.ts";
export * from "./users.ts";
