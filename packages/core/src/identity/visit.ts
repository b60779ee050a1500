import type { RequestSource } from "@airfield/domain";
import type { CoreServices } from "../call.ts";

/** The first argument of a use case that is open to people who are not signed in. */
export interface Visit extends CoreServices {
  source: RequestSource;
}
