import type { DatastoreHealth, ScanReport, SealedConnection } from "@airfield/domain";

export interface DatastoreRequests {
  probeDatastore: { input: { id: string; name: string; connection: SealedConnection }; output: DatastoreHealth };
  scanDatastore: { input: { id: string }; output: ScanReport };
}
