import { deletionPolicy } from "@airfield/domain";
import { duration } from "./values.ts";

export const recoverySettings = {
  AIRFIELD_DELETION_POLICY: deletionPolicy.default("wait").describe("For clusters that name none"),
  AIRFIELD_ORPHAN_AFTER: duration("24h").describe("From the request, for clusters that name none"),
  AIRFIELD_DELETION_STUCK_AFTER: duration("2m").describe("When a deletion counts as stuck"),
  AIRFIELD_DATASTORE_CHECK_INTERVAL: duration("2s").describe("Between health checks, and the reaper's rounds"),
  AIRFIELD_TOMBSTONE_INTERVAL: duration("1m").describe("Between tombstone checks, and thorough health checks"),
};
