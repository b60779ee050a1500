import type { Store } from "@airfield/db";
import type { Logger } from "@airfield/domain";
import type { SharedSettings } from "@airfield/settings";
import type { SharedCounters } from "./limits.ts";

export interface AuthServices {
  store: Store;
  settings: SharedSettings;
  log: Logger;
  counters?: SharedCounters;
}
