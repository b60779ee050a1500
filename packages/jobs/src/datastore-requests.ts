import type { DatastoreHealth, ScanReport, SealedConnection } from "@airfield/domain";

/** On the datastores queue, this id stands for what clusters left in the runtime. */
export const runtimeOrphansId = "runtime";

export interface DatastoreRequests {
  probeDatastore: { input: { id: string; name: string; connection: SealedConnection }; output: DatastoreHealth };
  scanDatastore: { input: { id: string }; output: ScanReport };
}
