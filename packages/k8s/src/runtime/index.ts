export { createKubernetesRuntime, type KubernetesRuntime } from "./kubernetes-runtime.ts";
export {
  inClusterAccess,
  type ManagementAccess,
  maxKubeconfigBytes,
  readManagementKubeconfig,
} from "./management/access.ts";
export type { ManagementOptions } from "./management/management-cluster.ts";
export * from "./management/permissions.ts";
export { namespaceOf as managementNamespace } from "./names.ts";
