import type { DatastoreRecord, GuardedCluster } from "@airfield/db";
import { DatastoreError, judgeStorage, storageLimitsOf } from "@airfield/domain";
import { type EtcdClient, isCompactedTo, measurePrefix, readRevision, watchWrites } from "@airfield/etcd";
import { atMostEvery, type Watch } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { Ledger, longestHistoryMs } from "./ledger.ts";
import { saveVerdict } from "./verdict.ts";

const roundMs = 2000;

interface Following {
  datastore: DatastoreRecord;
  ledger: Ledger;
  /** The ledger's revision at the last round, if the store was ahead of it then. */
  behindAt?: number | undefined;
  stop(): void;
}

/** Holds one store's tenants to their quotas. */
class StorageGuard {
  private readonly services: ReconcilerServices;
  private readonly datastoreId: string;
  private following: Following | undefined;
  private closed = false;

  constructor(services: ReconcilerServices, datastoreId: string) {
    this.services = services;
    this.datastoreId = datastoreId;
  }

  /** Keeps the watch alive, forgets what was compacted, and judges every tenant. */
  async round(): Promise<void> {
    const { store, datastores } = this.services;
    const datastore = await store.datastores.find(this.datastoreId);
    if (datastore === undefined) return;
    try {
      await datastores.use(datastore, (admin) => this.follow(datastore, admin));
    } catch (error) {
      // The health check reports it, and the last verdicts stand.
      if (error instanceof DatastoreError) return;
      throw error;
    }
    const clusters = await store.storage.guarded(this.datastoreId);
    this.following?.ledger.keepOnly(new Set(clusters.map(({ prefix }) => prefix)));
    await this.judge(clusters);
  }

  /** Judges the tenants that have written much since they were last judged. */
  async react(): Promise<void> {
    const busy = this.following?.ledger.busy() ?? [];
    if (busy.length > 0) await this.judge(await this.services.store.storage.guarded(this.datastoreId, busy));
  }

  hasUnmeasured(): boolean {
    return Boolean(this.following?.ledger.unmeasured().length);
  }

  /** Reads each tenant once. Until then it is judged by its stored size and its writes since. */
  async measure(): Promise<void> {
    const { following } = this;
    if (following === undefined) return;
    for (const prefix of following.ledger.unmeasured()) {
      if (this.following !== following) return;
      await this.services.datastores.use(following.datastore, (admin) =>
        following.ledger.correct(prefix, (revision) => measurePrefix(admin, prefix, revision)),
      );
    }
  }

  close(): void {
    this.closed = true;
    this.drop();
  }

  private drop(): void {
    this.following?.stop();
    this.following = undefined;
  }

  private async follow(datastore: DatastoreRecord, admin: EtcdClient): Promise<void> {
    const { following } = this;
    const counted = following?.ledger.revision ?? 0;
    const revision = await readRevision(admin);
    // A watch on a member that hangs, or on a store that went back in time, stays silent.
    const silent = following?.behindAt === following?.ledger.revision || revision < counted;
    if (following && !silent) {
      following.datastore = datastore;
      following.behindAt = revision > following.ledger.revision ? following.ledger.revision : undefined;
      return following.ledger.forgetCompacted(
        (oldest) => isCompactedTo(admin, oldest),
        this.services.clock.now().getTime(),
      );
    }
    this.drop();
    const ledger = new Ledger(revision);
    const stop = await watchWrites(admin, revision, {
      onWrites: (writes, last) => ledger.count(writes, last, this.services.clock.now().getTime()),
      onBreak: (error) => {
        this.services.log.warn({ error, datastore: datastore.name }, "lost the watch that counts tenants' bytes");
        if (this.following?.ledger === ledger) this.following = undefined;
      },
    });
    this.following = { datastore, ledger, stop };
    if (this.closed) this.drop();
  }

  private async judge(clusters: GuardedCluster[]): Promise<void> {
    if (this.following === undefined || clusters.length === 0) return;
    const { ledger, datastore } = this.following;
    const { store, settings } = this.services;
    // A total reads all of an organisation's clusters, and only a plan's limit needs it.
    const limited = clusters.flatMap(({ organizationId, planBytes }) => (planBytes === null ? [] : [organizationId]));
    const totals = await store.storage.totals([...new Set(limited)]);
    for (const cluster of clusters) {
      const { prefix, stored, planBytes, organizationId } = cluster;
      const now = this.services.clock.now();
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
      await saveVerdict(this.services, cluster, { ...verdict, ...own, prefix, measuredAt: now });
    }
  }
}

export function watchStorage(services: ReconcilerServices, datastoreId: string, ended: AbortSignal): Watch {
  const guard = new StorageGuard(services, datastoreId);
  const [isRoundDue, isMeasureDue] = [atMostEvery(roundMs), atMostEvery(roundMs)];
  ended.addEventListener("abort", () => guard.close());
  return {
    check: () => (isRoundDue(services.clock.now()) ? guard.round() : guard.react()),
    alongside: async () => guard.hasUnmeasured() && isMeasureDue(services.clock.now()) && guard.measure(),
  };
}
