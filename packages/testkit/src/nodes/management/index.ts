export {
  type ManagementOptions,
  managementNodeAddress,
  startManagementCluster,
  type TestManagementCluster,
} from "./cluster.ts";
export { routerSettings, startIngressProxy } from "./proxy.ts";
export { startKubernetesRegion, type TestRegion } from "./region.ts";
