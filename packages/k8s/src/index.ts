export { KubernetesError, type StatusCause } from "./api-error.ts";
export { type ApiRequest, fieldManager } from "./connection.ts";
export { satisfies } from "./drift.ts";
export type { TenantAddress } from "./object-client.ts";
export { servedFingerprint, type TlsTarget } from "./served-certificate.ts";
export { connectTenant, preloadKubernetesClient, type Tenant } from "./tenant.ts";
export { type KindRef, type ObjectRef, refOf, TenantApi } from "./tenant-api.ts";
