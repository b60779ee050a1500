import { Repository } from "../repository.ts";

export interface PoolKey {
  regionId: string;
  minor: string;
}

/** The operator's wishes, and the claims of the last day. */
export class PoolRepository extends Repository {
  /** Makes workers take turns at filling and emptying. Take it before the lock of any warm control plane. */
  async lock(): Promise<void> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield pools'))`;
  }

  sizes(): Promise<(PoolKey & { size: number })[]> {
    return this.client.poolSize.findMany();
  }

  async setSize(key: PoolKey, size: number): Promise<void> {
    await this.client.$executeRaw`
      INSERT INTO "PoolSize" ("regionId", minor, size) VALUES (${key.regionId}, ${key.minor}, ${size})
      ON CONFLICT ("regionId", minor) DO UPDATE SET size = excluded.size`;
  }

  async recordClaim(clusterId: string, { regionId, minor }: PoolKey): Promise<void> {
    await this.client.$executeRaw`
      INSERT INTO "PoolClaim" ("clusterId", "regionId", minor, at) VALUES (${clusterId}, ${regionId}, ${minor}, ${this.now})`;
  }

  /** By the database's clock. */
  claimsWithin(seconds: number): Promise<(PoolKey & { count: number })[]> {
    return this.client.$queryRaw`
      SELECT "regionId", minor, count(*)::int AS count FROM "PoolClaim"
      WHERE at > ${this.now} - make_interval(secs => ${seconds}::float8) GROUP BY "regionId", minor`;
  }

  async removeClaimsBefore(time: Date): Promise<void> {
    await this.client.poolClaim.deleteMany({ where: { at: { lt: time } } });
  }
}
