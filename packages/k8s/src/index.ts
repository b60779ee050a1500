export type { TenantAddress } from "./object-client.ts";
export { servedFingerprint, type TlsTarget } from "./served-certificate.ts";
export { connectTenant, preloadKubernetesClient, type Tenant } from "./tenant.ts";
