export { componentOf, converge, endpointFor, withArgument } from "./converge.ts";
export { describeRuntimeContract, type RuntimeUnderTest } from "./suite.ts";
export { createTenant, createTenantAt, type Tenant } from "./tenant.ts";
export { ask, type Caller, callerOf, startTraffic } from "./traffic.ts";
