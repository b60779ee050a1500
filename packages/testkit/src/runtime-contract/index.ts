export { componentOf, converge, endpointFor, withArgument } from "./converge.ts";
export { describeRolloutContract } from "./rollouts.ts";
export type { RuntimeUnderTest } from "./subject.ts";
export { describeRuntimeContract } from "./suite.ts";
export { createTenant, createTenantAt, type Tenant } from "./tenant.ts";
export { ask, type Caller, callerOf, startTraffic } from "./traffic.ts";
