export { type DestinationRules, guardedLookup, refusalOf } from "./destinations.ts";
export { HookSender, type SenderOptions } from "./sender.ts";
export { newHookSecret } from "./signature.ts";
