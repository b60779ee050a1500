export { followNodes } from "./follow.ts";
export { readNodes } from "./read.ts";
export { publishJoinToken, withdrawJoinToken } from "./tokens.ts";
