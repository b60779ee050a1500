export { applyCluster } from "./run.ts";
