import { readFileSync } from "node:fs";
import { leafPlans } from "@airfield/controlplane";
import { addSeconds, type ClusterView, credentialContext, type Keyring } from "@airfield/domain";
import { homePath } from "@airfield/local";
import { createKeyring, issueCertificate } from "@airfield/pki";
import { eventually, seedSleepers, sleeperName } from "@airfield/testkit";
import pg from "pg";
import { type Bench, databaseUrlOf, org, untilAsleep } from "./platform.ts";
import { timeMs } from "./report.ts";

export interface Fleet extends Bench {
  size: number;
  /** The size of its database before anything was measured. */
  seededMib: number;
  /** Makes every leaf of that many clusters due, and times the worker until each has been replaced. */
  timeRenewal(clusters: number): Promise<number>;
}

const daySeconds = 86_400;

async function query(databaseUrl: string, text: string, values: unknown[] = []): Promise<pg.QueryResultRow[]> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** The model's leaves as they would be in the 80th of their 90 days. */
async function agedLeaves(databaseUrl: string, keyring: Keyring, { id, spec }: ClusterView): Promise<object> {
  const stored = await query(databaseUrl, `SELECT * FROM "Credential" WHERE "clusterId" = $1`, [id]);
  const find = (name: string): pg.QueryResultRow => stored.find((row) => row.name === name) ?? {};
  const plans = leafPlans({ clusterId: id, spec, hostnames: [], address: "127.0.0.1", datastoreUser: "" });
  const aged: Record<string, string> = {};
  for (const [name, { signer, profile }] of Object.entries(plans)) {
    // That one names the model's etcd user, which is reason enough to replace it in a copy.
    if (signer === "datastore") {
      aged[name] = find(name).publicPart;
      continue;
    }
    const { publicPart, sealedKey } = find(signer);
    const leaf = await issueCertificate({
      profile: { ...profile, lifetimeSeconds: 90 * daySeconds },
      signer: { certificate: publicPart, privateKey: keyring.unseal(sealedKey, credentialContext(id, signer)) },
      now: addSeconds(new Date(), -80 * daySeconds),
    });
    aged[name] = leaf.certificate;
  }
  return aged;
}

export async function seedFleet(bench: Bench, size: number): Promise<Fleet> {
  const databaseUrl = await databaseUrlOf(bench);
  const keyring = createKeyring(readFileSync(homePath(bench.home.dir, "masterKey"), "utf8"));
  await bench.api.clusters.create.mutate({ org, name: "model", asleep: true });
  const model = await untilAsleep(bench, "model");
  await seedSleepers({ databaseUrl, keyring, modelId: model.id, count: size });
  const aged = await agedLeaves(databaseUrl, keyring, model);

  async function timeRenewal(clusters: number): Promise<number> {
    const copies = `SELECT id FROM "Cluster" WHERE name >= '${sleeperName(0)}' AND name < '${sleeperName(clusters)}'`;
    const age = `UPDATE "Credential" SET "publicPart" = $1::jsonb ->> name, reason = 'aged'
      WHERE $1::jsonb ? name AND "clusterId" IN (${copies})`;
    await query(databaseUrl, age, [aged]);
    await query(databaseUrl, "VACUUM ANALYZE");
    const elapsed = await timeMs(async () => {
      await query(databaseUrl, `UPDATE "Cluster" SET "nextRenewalAt" = now() WHERE id IN (${copies})`);
      const due = `SELECT FROM "Cluster" WHERE "nextRenewalAt" <= now() ORDER BY "nextRenewalAt" LIMIT 1`;
      await eventually(async () => (await query(databaseUrl, due)).length === 0, {
        intervalMs: 250,
        timeoutMs: 60_000 + clusters * 1000,
      });
    });
    const left = await query(databaseUrl, `SELECT FROM "Credential" WHERE reason = 'aged'`);
    if (left.length > 0) throw new Error(`${left.length} certificates were not renewed.`);
    return elapsed;
  }

  const [database] = await query(databaseUrl, "SELECT (pg_database_size(current_database()) >> 20)::int AS mib");
  return { ...bench, size, seededMib: database?.mib, timeRenewal };
}
