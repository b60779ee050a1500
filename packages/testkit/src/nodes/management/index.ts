export { type ManagementOptions, startManagementCluster, type TestManagementCluster } from "./cluster.ts";
export { controlPlaneImage } from "./images.ts";
export { routerSettings, startIngressProxy } from "./proxy.ts";
