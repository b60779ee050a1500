import type { Auth } from "@airfield/auth";
import type { ChangeFeed, Store } from "@airfield/db";
import type { Actor, Clock, Logger, RequestSource, Sealer } from "@airfield/domain";
import type { Jobs } from "@airfield/jobs";
import type { SharedSettings } from "@airfield/settings";

export interface CoreServices {
  clock: Clock;
  store: Store;
  changes: ChangeFeed;
  jobs: Jobs;
  auth: Auth;
  sealer: Sealer;
  settings: SharedSettings;
  log: Logger;
}

/** The first argument of every use case: who asks, and what there is to work with. */
export interface Call extends CoreServices {
  actor: Actor;
}

/** The first argument of a use case that is open to people who are not signed in. */
export interface Visit extends CoreServices {
  source: RequestSource;
}
