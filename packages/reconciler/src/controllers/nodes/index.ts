export { readNodes } from "../../tenant/read-nodes.ts";
export { followNodes } from "./follow.ts";
export { publishJoinToken, withdrawJoinToken } from "./tokens.ts";
