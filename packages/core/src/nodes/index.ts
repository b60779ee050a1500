export { createNodeCommand } from "./commands.ts";
export { listJoinTokens, revokeJoinToken } from "./tokens.ts";
