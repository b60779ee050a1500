import type { Store } from "@airfield/db";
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

export interface ReconcilerServices {
  clock: Clock;
  tenants: Tenants;
  store: Store;
  jobs: Jobs;
  runtimes: Runtimes;
  datastores: DatastoreAccess;
  keyring: Keyring;
  settings: TunableSettings;
  /** In the home, for when AIRFIELD_BACKUP_URL is not set. */
  backupFolder?: string | undefined;
  log: Logger;
  /** Written into the leases that this process holds. */
  workerName: string;
  /** Called after each write and outside effect. These are the points at which tests crash a worker. */
  afterEffect?: (name: string, clusterId: string) => void | Promise<void>;
}
