import type { DenyRule } from "./deny-rule.ts";
import { storingRequest } from "./storage-rules.ts";

const deletion = 'has(request.resourceAttributes) && request.resourceAttributes.verb in ["delete", "deletecollection"]';

/** This only says why. The datastore refuses the writes, also those that no authorizer sees. */
export const pausedWrites: DenyRule = {
  name: "writes-paused",
  when: `(${storingRequest}) || (${deletion})`,
  reason: "Airfield has paused writes for a restore or a move. Try again shortly.",
};
