import type { ChangeFeed, PublicMasterKey, Store } from "@airfield/db";
import type { Clock, Keyring, Logger } from "@airfield/domain";
import type { Jobs } from "@airfield/jobs";
import type { servedFingerprint, TenantApi } from "@airfield/k8s";
import type { TunableSettings } from "@airfield/settings";
import type { DatastoreAccess } from "./datastores/access.ts";
import type { Runtimes } from "./regions/runtimes.ts";

/** How a worker reaches the API servers of tenants. */
export interface Tenants {
  connect(options: ConstructorParameters<typeof TenantApi>[0]): TenantApi;
  servedFingerprint: typeof servedFingerprint;
}

export interface KeyFileContent {
  text: string;
  labels: string[];
  newest: PublicMasterKey;
}

/** The master key file as a keyring that can be read again while it is in use. */
export interface KeyFile extends Keyring {
  path: string;
  /** Throws if the file is gone or damaged. A key that was read once keeps opening until the process ends. */
  reload(): KeyFileContent;
  /** Until this is called, it seals with the newest key that the file had at first. */
  sealWith(sealingKey: string): void;
  /** Only where the file is the worker's to change, as in a home. */
  write?(text: string): void;
}

export interface ReconcilerServices {
  clock: Clock;
  tenants: Tenants;
  store: Store;
  jobs: Jobs;
  runtimes: Runtimes;
  datastores: DatastoreAccess;
  changes: ChangeFeed;
  keyring: KeyFile;
  settings: TunableSettings;
  /** In the home, for when AIRFIELD_BACKUP_URL is not set. */
  backupFolder?: string | undefined;
  log: Logger;
  /** Written into the leases that this process holds. */
  workerName: string;
  /** Called after each write and outside effect. These are the points at which tests crash a worker. */
  afterEffect?: (name: string, clusterId: string) => void | Promise<void>;
}
