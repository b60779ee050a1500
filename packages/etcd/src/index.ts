export { EtcdClient, type EtcdIdentity } from "./client.ts";
export { tlsDetails } from "./failure.ts";
export { ensureIncarnation, isCompacted, type MemberReport, readMembers } from "./inspection.ts";
export { countKeys, listPrefixes, purgePage } from "./keys.ts";
export { confinementFlaw, isAuthenticationOn } from "./probe.ts";
export { readQuota } from "./quota.ts";
export { measurePrefix } from "./size.ts";
export { createTenant, deleteRole, deleteUser, listAccounts } from "./tenants.ts";
