import type { DatastoreRecord, GuardedCluster } from "@airfield/db";
import { DatastoreError, judgeStorage, storageLimitsOf } from "@airfield/domain";
import { type EtcdClient, isCompactedTo, measurePrefix, readRevision, watchWrites } from "@airfield/etcd";
import { atMostEvery, type Watch } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { Ledger, longestHistoryMs } from "./ledger.ts";
import { saveVerdict } from "./verdict.ts";

const roundMs = 2000;
/** How many rounds a watch may make no progress. It doubles, so that a slow one is not begun again for ever. */
const patience = { first: 1, most: 16 };

interface Following {
  datastore: DatastoreRecord;
  ledger: Ledger;
  /** The ledger's revision at the last round, if the store was ahead of it then. */
  behindAt?: number | undefined;
  silentRounds: number;
  patience: number;
  /** Undefined once the watch has broken. */
  stop?: (() => void) | undefined;
}

/** Holds one store's tenants to their quotas. */
export function watchStorage(services: ReconcilerServices, datastoreId: string, ended: AbortSignal): Watch {
  const { store, datastores, settings, clock, log } = services;
  const [isRoundDue, isMeasureDue] = [atMostEvery(roundMs), atMostEvery(roundMs)];
  let following: Following | undefined;

  /** Keeps the watch alive, forgets what was compacted, and judges every tenant. */
  async function round(): Promise<void> {
    const datastore = await store.datastores.find(datastoreId);
    if (datastore === undefined) return;
    try {
      await datastores.use(datastore, (admin) => follow(datastore, admin));
    } catch (error) {
      // The health check reports it. A store that is too busy to answer may still report its writes.
      if (!(error instanceof DatastoreError)) throw error;
    }
    const clusters = await store.storage.guarded(datastoreId);
    following?.ledger.keepOnly(new Set(clusters.map(({ prefix }) => prefix)));
    await judge(clusters);
  }

  /** Judges the tenants that have written much since they were last judged. */
  async function react(): Promise<void> {
    const busy = following?.ledger.busy() ?? [];
    if (busy.length > 0) await judge(await store.storage.guarded(datastoreId, busy));
  }

  /** Reads each tenant once. Until then it is judged by its stored size and its writes since. */
  async function measure(): Promise<void> {
    const followed = following;
    const prefixes = followed?.ledger.unmeasured() ?? [];
    if (followed === undefined || prefixes.length === 0 || !isMeasureDue(clock.now())) return;
    for (const prefix of prefixes) {
      if (following?.ledger !== followed.ledger) return;
      await datastores.use(followed.datastore, (admin) =>
        followed.ledger.correct(prefix, (revision) => measurePrefix(admin, prefix, revision)),
      );
    }
  }

  function drop(): void {
    following?.stop?.();
    following = undefined;
  }

  async function follow(datastore: DatastoreRecord, admin: EtcdClient): Promise<void> {
    const counted = following?.ledger.revision ?? 0;
    const revision = await readRevision(admin);
    // The store went back in time.
    if (revision < counted) drop();
    if (following?.stop) {
      const { ledger, behindAt, silentRounds } = following;
      following.datastore = datastore;
      following.silentRounds = behindAt === ledger.revision ? silentRounds + 1 : 0;
      following.behindAt = revision > ledger.revision ? ledger.revision : undefined;
      if (following.behindAt === undefined) following.patience = patience.first;
      // A watch on a member that hangs stays silent.
      if (following.silentRounds < following.patience) {
        return ledger.forgetCompacted((oldest) => isCompactedTo(admin, oldest), clock.now().getTime());
      }
      following.patience = Math.min(2 * following.patience, patience.most);
      following.stop();
      following.stop = undefined;
    }
    if (following && (await isCompactedTo(admin, following.ledger.revision + 1))) drop();
    await watch(datastore, admin, following?.ledger ?? new Ledger(revision));
  }

  /** Goes on from the ledger's revision, so that what was written since a break is counted without reading all again. */
  async function watch(datastore: DatastoreRecord, admin: EtcdClient, ledger: Ledger): Promise<void> {
    const next: Following = { datastore, ledger, silentRounds: 0, patience: following?.patience ?? patience.first };
    // The store may have been replaced meanwhile.
    ledger.measureAllAgain();
    next.stop = await watchWrites(admin, ledger.revision, {
      onWrites: (writes, last) => ledger.count(writes, last, clock.now().getTime()),
      onBreak: (error) => {
        log.warn({ error, datastore: datastore.name }, "lost the watch that counts tenants' bytes");
        next.stop = undefined;
      },
    });
    following = next;
    if (ended.aborted) drop();
  }

  async function judge(clusters: GuardedCluster[]): Promise<void> {
    if (following === undefined || clusters.length === 0) return;
    const { ledger, datastore } = following;
    // A total reads all of an organisation's clusters, and only a plan's limit needs it.
    const limited = clusters.flatMap(({ organizationId, planBytes }) => (planBytes === null ? [] : [organizationId]));
    const totals = await store.storage.totals([...new Set(limited)]);
    for (const cluster of clusters) {
      const { prefix, stored, planBytes, organizationId } = cluster;
      const now = clock.now();
      const recent = stored.prefix === prefix && now.getTime() - stored.measuredAt.getTime() < longestHistoryMs;
      // After a restore or a move, the former size is the best guess.
      ledger.follow(prefix, { bytes: stored.bytes, historyBytes: recent ? stored.historyBytes : 0 }, now.getTime());
      const own = ledger.read(prefix);
      const othersBytes = Math.max(0, (totals.get(organizationId) ?? 0) - stored.bytes);
      const limits = storageLimitsOf({
        settingBytes: settings.AIRFIELD_CLUSTER_STORAGE_LIMIT,
        planBytes,
        storeQuotaBytes: datastore.health.quotaBytes,
      });
      const verdict = judgeStorage({ ...own, othersBytes }, limits, stored, now);
      await saveVerdict(services, cluster, { ...verdict, ...own, prefix, measuredAt: now });
    }
  }

  ended.addEventListener("abort", drop);
  return { check: () => (isRoundDue(clock.now()) ? round() : react()), alongside: measure };
}
