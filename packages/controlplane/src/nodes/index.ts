export { authorityPin, joinCloudInit, joinCommand, moveCommand } from "./commands.ts";
export {
  clusterInfoRef,
  type Discovery,
  type JoinInput,
  joinManifests,
  kubeadmConfigRef,
  readClusterInfo,
  readKubeadmVersion,
} from "./manifests.ts";
export { type NodeNeed, nodeNeeds } from "./needs.ts";
export { bootstrapTokenRef, bootstrapTokenSecret, generateBootstrapToken } from "./token.ts";
