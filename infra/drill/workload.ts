import { setTimeout as sleep } from "node:timers/promises";
import { failureOf } from "@airfield/client";
import { eventually, tenantClient } from "@airfield/testkit";
import { Chance } from "./chance.ts";
import { answered, isSettled, kubeconfigOf, org, patience, type Site } from "./site.ts";

/** What Airfield has acknowledged of one cluster. */
export interface Promised {
  id: string;
  name: string;
  deleted: boolean;
  extraSans: string[];
  configMaps: string[];
  backupIds: string[];
}

export const configMapsPath = "/api/v1/namespaces/default/configmaps";

const keptName = "kept";

type Action = (site: Site, cluster: Promised, chance: Chance) => Promise<unknown>;

/** Gives up quietly: whether everything came right is judged at the end. */
async function awaitSettled({ api }: Site, { name }: Promised): Promise<void> {
  const settled = async (): Promise<boolean> => isSettled(await api.clusters.get.query({ org, name }));
  await eventually(settled, { timeoutMs: 30_000, intervalMs: 500 }).catch(() => undefined);
}

export const actions = {
  async update({ api }, cluster, chance) {
    const extraSans = [`name-${chance.between(1, 1e6)}.example.test`];
    // A new time zone restarts the controller manager.
    const timeZone = chance.oneIn(2) ? { timeZone: chance.pick(["Europe/Berlin", "Asia/Tokyo", "UTC"]) } : {};
    const spec = { endpoint: { extraSans }, ...timeZone };
    await answered(() => api.clusters.update.mutate({ org, name: cluster.name, spec }));
    cluster.extraSans = extraSans;
  },

  rotate({ api }, { name }, chance) {
    const target = chance.pick(["certificates", "certificates", "service-account-key", "ca"] as const);
    return answered(() => api.clusters.rotate.mutate({ org, name, target, confirm: true }));
  },

  async write({ api }, cluster) {
    const name = `note-${cluster.configMaps.length}`;
    await eventually(async () => {
      const kubeconfig = await kubeconfigOf(api, cluster.name);
      const { status, body } = await tenantClient(kubeconfig).send("POST", configMapsPath, { metadata: { name } });
      if (status !== 201 && status !== 409) throw new Error(`A write to ${cluster.name} got ${status}: ${body}`);
    }, patience);
    cluster.configMaps.push(name);
  },

  async backup({ api }, cluster) {
    cluster.backupIds.push((await answered(() => api.backups.create.mutate({ org, name: cluster.name }))).id);
  },

  async "sleep and wake"({ api }, { name }, chance) {
    await answered(() => api.clusters.sleep.mutate({ org, name }));
    await sleep(chance.between(500, 6000));
    await answered(() => api.clusters.wake.mutate({ org, name }));
  },
} satisfies Record<string, Action>;

export async function deleteCluster({ api }: Site, cluster: Promised): Promise<void> {
  await answered(() => api.clusters.delete.mutate({ org, name: cluster.name })).catch((error: unknown) => {
    // An earlier try was carried out, and its answer was lost.
    if (failureOf(error)?.status !== 404) throw error;
  });
  cluster.deleted = true;
}

export class Workload {
  readonly clusters: Promised[] = [];
  /** How often each action was accepted, or refused as a conflict. */
  readonly counts: Record<string, number> = {};
  private readonly site: Site;
  private readonly seed: number;
  private readonly endsAt: number;

  constructor(site: Site, seed: number, durationMs: number) {
    this.site = site;
    this.seed = seed;
    this.endsAt = Date.now() + durationMs;
  }

  /** The first lane keeps its cluster throughout. The others make, use and delete one after another. */
  async run(lanes: number): Promise<void> {
    const work = Array.from({ length: lanes }, (_, lane) => (lane === 0 ? this.keepOne() : this.churn(lane)));
    await Promise.allSettled(work);
    await Promise.all(work);
  }

  /** The cluster that lives throughout. */
  get kept(): Promised {
    const cluster = this.clusters.findLast(({ name }) => name === keptName);
    if (cluster === undefined) throw new Error("The first cluster was not made.");
    return cluster;
  }

  private isOver(): boolean {
    return Date.now() >= this.endsAt;
  }

  private async keepOne(): Promise<void> {
    const chance = new Chance(this.seed, "lane 0");
    const cluster = await this.create(keptName);
    await this.perform("write", cluster, () => actions.write(this.site, cluster));
    await this.useOnce(cluster, chance, () => false);
    while (!this.isOver()) {
      if (chance.oneIn(3)) {
        await this.perform("rotate the master key", cluster, () =>
          answered(() => this.site.api.admin.masterKey.rotate.mutate()),
        );
      }
      await this.useOnce(cluster, chance, () => this.isOver());
    }
  }

  private async churn(lane: number): Promise<void> {
    const chance = new Chance(this.seed, `lane ${lane}`);
    for (let life = 0; life === 0 || !this.isOver(); life++) {
      const cluster = await this.create(`lane${lane}-${life}`);
      // Some are deleted while they are still being made.
      if (life > 0 && chance.oneIn(4)) await sleep(chance.between(0, 4000));
      else await this.useOnce(cluster, chance, () => this.isOver());
      await this.perform("delete", cluster, () => deleteCluster(this.site, cluster));
    }
  }

  private async create(name: string): Promise<Promised> {
    const { id } = await answered(() => this.site.api.clusters.create.mutate({ org, name, idempotencyKey: name }));
    const cluster = { id, name, deleted: false, extraSans: [], configMaps: [], backupIds: [] };
    this.clusters.push(cluster);
    this.count("create", cluster);
    return cluster;
  }

  /** Every action once. Most follow before the last is in effect. */
  private async useOnce(cluster: Promised, chance: Chance, cutShort: () => boolean): Promise<void> {
    for (const [name, action] of chance.shuffled(Object.entries<Action>(actions))) {
      if (cutShort()) return;
      await this.perform(name, cluster, () => action(this.site, cluster, chance));
      const pauseMs = chance.between(200, 2500);
      await (chance.oneIn(3) ? awaitSettled(this.site, cluster) : sleep(pauseMs));
    }
  }

  private async perform(name: string, cluster: Promised, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
      this.count(name, cluster);
    } catch (error) {
      const failure = failureOf(error);
      if (failure?.status !== 409) throw new Error(`${name} on ${cluster.name} failed: ${error}`, { cause: error });
      this.count(`${name}, refused`, cluster, failure.message);
    }
  }

  private count(name: string, cluster: Promised, note = ""): void {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
    this.site.say(`${cluster.name}: ${name} ${note}`.trim());
  }
}
