import { credentialContext, type Keyring, newId, tenantNames } from "@airfield/domain";
import pg from "pg";

export interface SeedRequest {
  databaseUrl: string;
  keyring: Keyring;
  /** A cluster that was created asleep. */
  modelId: string;
  count: number;
}

const signers = ["cluster-ca", "front-proxy-ca"] as const;
const clustersAtOnce = 500;

/** What a copy of the model's row `model` has of its own. */
const ownColumns = {
  Cluster: `'id', copy.id, 'name', copy.name, 'status', jsonb_set(model.status, '{datastore,prefix}', to_jsonb(copy.prefix))`,
  Placement: `'clusterId', copy.id, 'id', copy.user, 'prefix', copy.prefix, 'user', copy.user, 'role', copy.user`,
  Credential: `'clusterId', copy.id, 'id', 'k' || left(md5(copy.id || model.id), 19),
    'sealedKey', coalesce(copy.keys ->> model.name, model."sealedKey")`,
  UsageInterval: `'clusterId', copy.id, 'clusterName', copy.name, 'id', nextval('"UsageInterval_id_seq"')`,
};

export function sleeperName(index: number): string {
  return `sleeper-${String(index).padStart(6, "0")}`;
}

/**
 * Copies a sleeping cluster's rows. Each copy has the keys of the CAs that sign leaves sealed for it, so that a worker
 * can renew it. It has no etcd user, so it cannot wake.
 */
export async function seedSleepers({ databaseUrl, keyring, modelId, count }: SeedRequest): Promise<void> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    const { rows } = await client.query(`SELECT name, "sealedKey" FROM "Credential" WHERE "clusterId" = $1`, [modelId]);
    const keys = signers.map((name) => {
      const { sealedKey } = rows.find((row) => row.name === name);
      return { name, key: keyring.unseal(sealedKey, credentialContext(modelId, name)) };
    });
    for (let first = 0; first < count; first += clustersAtOnce) {
      const copies = Array.from({ length: Math.min(clustersAtOnce, count - first) }, (_, offset) => {
        const id = newId("c");
        const sealed = keys.map(({ name, key }) => [name, keyring.seal(key, credentialContext(id, name))]);
        return { id, name: sleeperName(first + offset), keys: Object.fromEntries(sealed), ...tenantNames(newId("p")) };
      });
      for (const [table, columns] of Object.entries(ownColumns)) {
        await client.query(
          `INSERT INTO "${table}" SELECT made.*
          FROM jsonb_to_recordset($2) copy(id text, name text, prefix text, "user" text, keys jsonb), "${table}" model,
            jsonb_populate_record(model, jsonb_build_object(${columns})) made
          WHERE model."${table === "Cluster" ? "id" : "clusterId"}" = $1`,
          [modelId, JSON.stringify(copies)],
        );
      }
    }
    // What autovacuum would have done while a fleet grew.
    await client.query("VACUUM ANALYZE");
    await client.query("SELECT pg_stat_force_next_flush()");
  } finally {
    await client.end();
  }
}
