import { deletionPolicy } from "@airfield/domain";
import { duration } from "./values.ts";

export const recoverySettings = {
  AIRFIELD_DELETION_POLICY: deletionPolicy.default("wait"),
  AIRFIELD_ORPHAN_AFTER: duration("24h"),
  AIRFIELD_DELETION_STUCK_AFTER: duration("2m"),
  AIRFIELD_DATASTORE_CHECK_INTERVAL: duration("2s"),
  AIRFIELD_TOMBSTONE_INTERVAL: duration("1m"),
};
