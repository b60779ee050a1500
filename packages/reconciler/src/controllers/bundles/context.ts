import type { ApplyJobRecord, ClusterRecord, InventoryEntry, Repositories, Store } from "@airfield/db";
import {
  type Condition,
  groupOf,
  type JsonObject,
  StaleEpochError,
  sameJson,
  stampConditions,
  turns,
} from "@airfield/domain";
import { KubernetesError, type ObjectRef } from "@airfield/k8s";
import { LeaseNeeded } from "../../engine/context.ts";
import type { Lease } from "../../engine/lease.ts";
import type { ReconcilerServices } from "../../ports.ts";
import type { Vault } from "../../tenant/vault.ts";
import { type Clients, clientsOf } from "./clients.ts";
import { keyedDigest } from "./digests.ts";
import { failureEvents } from "./failure-events.ts";
import { Ledger } from "./ledger.ts";
import type { ObjectSet, Wanted } from "./sets.ts";
import { applyCondition, setStatuses } from "./summary.ts";

/** What the reconcile goes by has changed, an author's rights perhaps. The next reconcile takes over. */
export class Superseded extends Error {
  override readonly name = "Superseded";
}

export interface ApplyInput {
  cluster: ClusterRecord;
  vault: Vault;
  inputs: string;
  job: ApplyJobRecord | undefined;
  sets: ObjectSet[];
  entries: InventoryEntry[];
}

type ClusterEventType = Parameters<Store["events"]["appendForCluster"]>[1];

const reportIntervalMs = 500;

function nameOf({ apiVersion, kind, name }: ObjectRef): string {
  return `${kind}/${groupOf(apiVersion)}/${name}`;
}

function stallOf({ kind, namespace }: { kind: string; namespace?: string | null }): string {
  return `${kind}/${namespace ?? "default"}`;
}

/** One reconcile of everything Airfield keeps in one cluster. Like the cluster's own, it only needs the lease to write. */
export class ApplyContext {
  readonly services: ReconcilerServices;
  readonly cluster: ClusterRecord;
  readonly sets: ObjectSet[];
  readonly ledger: Ledger;
  readonly clients: Clients;
  /** All sets share the connections, and a request's time must not run out while it waits for one. */
  readonly inTurn = turns(16);
  /** When each object was written in this reconcile, by its key. */
  readonly writtenAt = new Map<string, number>();
  /** Whether something failed in a way that another try may cure. */
  failed = false;
  /** Whether an object that was pending got its result. */
  progressed = false;
  /** Whether the time ran out before every object was reached. */
  cutShort = false;
  /** When something that is waited for is to be looked at again. */
  recheckAt: Date | null = null;
  readonly input: ApplyInput;
  private readonly writes: ((tx: Repositories) => Promise<void>)[] = [];
  private readonly events: { type: ClusterEventType; message: string; data: JsonObject }[] = [];
  private readonly stalls = new Set<string>();
  private readonly lease: Lease | undefined;
  private readonly digestKey: string;
  private readonly namesakes: Map<string, Wanted[]>;
  private stored: Partial<ApplyJobRecord>;
  private condition: Condition | null;
  private report = { at: 0, done: Promise.resolve() };

  constructor(services: ReconcilerServices, input: ApplyInput, lease: Lease | undefined) {
    this.services = services;
    this.input = input;
    this.lease = lease;
    this.cluster = input.cluster;
    this.sets = input.sets;
    this.stored = input.job ?? {};
    this.condition = input.cluster.applyCondition;
    this.ledger = new Ledger(input.entries, services.clock);
    this.clients = clientsOf(services, input.cluster, input.vault);
    this.digestKey = input.vault.open("encryption-key").privateKey;
    this.namesakes = Map.groupBy(
      input.sets.flatMap(({ objects }) => objects),
      ({ ref }) => nameOf(ref),
    );
  }

  get leased(): boolean {
    return this.lease !== undefined;
  }

  /** For what waits without having failed. The earliest wish counts. */
  recheckIn(ms: number): void {
    const at = new Date(this.services.clock.now().getTime() + ms);
    if (this.recheckAt === null || at < this.recheckAt) this.recheckAt = at;
  }

  /** For the cluster's timeline. It is stored together with the ledger's changes. */
  record(type: ClusterEventType, message: string, data: JsonObject = {}): void {
    this.events.push({ type, message, data });
  }

  /** For another row that must never disagree with the ledger. */
  alsoSave(write: (tx: Repositories) => Promise<void>): void {
    this.writes.push(write);
  }

  /** Later writes of this kind to this namespace are then not tried, and leave the time to the others. */
  noteStall(entry: InventoryEntry): void {
    this.stalls.add(stallOf(entry));
  }

  digest(value: unknown): string {
    return keyedDigest(this.digestKey, value);
  }

  /** The sets that want this very object. Its `namespace` is the live one: undefined for a kind that has none. */
  setsWanting(live: ObjectRef): ObjectSet[] {
    return (this.namesakes.get(nameOf(live)) ?? [])
      .filter(({ ref }) => live.namespace === undefined || live.namespace === (ref.namespace ?? "default"))
      .map(({ set }) => set);
  }

  /** Comes before each write to the tenant. Twice a second it also shows the results so far, and checks the inputs. */
  async beforeWrite(target: { kind: string; namespace?: string | null }): Promise<void> {
    this.epoch();
    this.refuseIfStalled(target);
    if (this.services.clock.now().getTime() - this.report.at >= reportIntervalMs) this.saveAndCheck();
    await this.report.done;
    this.epoch();
  }

  /** A dry run needs no lease. */
  async beforeDryRun(target: { kind: string; namespace?: string | null }): Promise<void> {
    if (this.leased) await this.beforeWrite(target);
    else this.refuseIfStalled(target);
  }

  saveAndCheck(): Promise<void> {
    const done = this.report.done.then(async () => {
      await this.save();
      const current = await this.services.store.applyJobs.currentInputs(this.cluster.id);
      if (current !== this.input.inputs) throw new Superseded();
    });
    this.report = { at: this.services.clock.now().getTime(), done };
    return done;
  }

  /** Writes to Postgres what differs from it, which may be nothing. */
  async save(schedule: Partial<ApplyJobRecord> = {}, waitingFor?: string): Promise<void> {
    const entries = this.ledger.all();
    const sets = setStatuses(this.sets, entries, waitingFor);
    const report = applyCondition(sets, entries);
    const [condition] = stampConditions(
      this.condition ? [this.condition] : [],
      report ? [report] : [],
      this.services.clock.now(),
    );
    const newCondition = sameJson(condition, this.condition) ? undefined : condition;
    const job = { ...this.stored, ...schedule, sets };
    const news = this.ledger.dirty || this.events.length > 0 || this.writes.length > 0;
    if (!news && !newCondition && sameJson(job, this.stored) && !schedule.retryAt) return;

    const epoch = this.epoch();
    const { saved, dropped, failed } = this.ledger.takeChanges();
    for (const { message, data } of failureEvents(failed)) this.record("cluster.object_failed", message, data);
    const events = this.events.splice(0);
    const writes = [...this.writes];
    await this.services.store.transaction(async (tx) => {
      await tx.applyLeases.fence(this.cluster.id, epoch);
      await tx.inventory.write(this.cluster.id, saved, dropped);
      await tx.applyJobs.update(this.cluster.id, { ...schedule, sets });
      for (const write of writes) await write(tx);
      if (newCondition) await tx.applyJobs.setCondition(this.cluster.id, newCondition);
      for (const { type, message, data } of events) await tx.events.appendForCluster(this.cluster, type, message, data);
    });
    this.writes.splice(0, writes.length);
    this.stored = job;
    this.condition = newCondition ?? this.condition;
  }

  private refuseIfStalled(target: { kind: string; namespace?: string | null }): void {
    if (this.stalls.has(stallOf(target))) throw new KubernetesError(0, "Timeout", "a write of the same kind hung");
  }

  private epoch(): number {
    if (this.lease === undefined) throw new LeaseNeeded("apply");
    if (!this.lease.held()) throw new StaleEpochError(`The apply lease on ${this.cluster.id} ran out.`);
    return this.lease.epoch;
  }
}
