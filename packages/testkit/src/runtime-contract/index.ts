export { componentOf, converge, withArgument } from "./converge.ts";
export { describeRuntimeContract, type RuntimeUnderTest } from "./suite.ts";
export { createTenant, type Tenant } from "./tenant.ts";
export { ask } from "./traffic.ts";
