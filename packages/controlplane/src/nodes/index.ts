export { authorityPin, joinCloudInit, joinCommand, moveCommand } from "./commands.ts";
export { clusterInfoRef, type Discovery, type JoinInput, joinManifests, readClusterInfo } from "./manifests.ts";
export { nodeNeeds } from "./needs.ts";
export { bootstrapTokenRef, bootstrapTokenSecret, generateBootstrapToken } from "./token.ts";
