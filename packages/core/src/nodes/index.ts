export { createNodeCommand } from "./commands.ts";
export { listNodes } from "./list.ts";
export { listJoinTokens, revokeJoinToken } from "./tokens.ts";
