import { StaleEpochError } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

/** One writer per cluster. Expiry goes by the database's clock, so workers' clocks need not agree. */
export class LeaseRepository extends Repository {
  /** Returns the new epoch, or undefined while another holds the lease or when the cluster is gone. */
  acquire(clusterId: string, owner: string, seconds: number): Promise<number | undefined> {
    return this.take(clusterId, owner, seconds, false);
  }

  /** Takes the lease from whoever holds it. With 0 seconds it only fences the holder out. */
  seize(clusterId: string, owner: string, seconds: number): Promise<number | undefined> {
    return this.take(clusterId, owner, seconds, true);
  }

  /** Says whether the lease is still this epoch's. With 0 seconds it releases it. */
  async extend(clusterId: string, epoch: number, seconds: number): Promise<boolean> {
    const count = await this.client.$executeRaw`
      UPDATE "Lease" SET "expiresAt" = ${this.expiry(seconds)}
      WHERE "clusterId" = ${clusterId} AND epoch = ${epoch}`;
    return count === 1;
  }

  /** Throws unless the epoch is the newest, and keeps it so until the transaction ends. Locks the cluster's row too. */
  async fence(clusterId: string, epoch: number): Promise<void> {
    // The cluster's row first, as in every other transaction, so that none can deadlock with this one.
    await this.client.$queryRaw`SELECT id FROM "Cluster" WHERE id = ${clusterId} FOR NO KEY UPDATE`;
    const rows = await this.client.$queryRaw<unknown[]>`
      SELECT epoch FROM "Lease" WHERE "clusterId" = ${clusterId} AND epoch = ${epoch} FOR SHARE`;
    if (rows.length === 0) throw new StaleEpochError(`Epoch ${epoch} of cluster ${clusterId} is over.`);
  }

  private expiry(seconds: number): Prisma.Sql {
    // Stored times are rounded to milliseconds, so "now" could land in the future and hold up the next taker.
    return Prisma.sql`${this.now} + make_interval(secs => ${seconds === 0 ? -1 : seconds}::float8)`;
  }

  private async take(clusterId: string, owner: string, seconds: number, force: boolean): Promise<number | undefined> {
    // With a weaker lock on the cluster this would pass a fence, wait at its lease, and deadlock with its delete.
    const [row] = await this.client.$queryRaw<{ epoch: number }[]>`
      INSERT INTO "Lease" ("clusterId", owner, epoch, "expiresAt")
      SELECT id, ${owner}, 1, ${this.expiry(seconds)} FROM "Cluster" WHERE id = ${clusterId} FOR NO KEY UPDATE
      ON CONFLICT ("clusterId") DO UPDATE
        SET owner = excluded.owner, epoch = "Lease".epoch + 1, "expiresAt" = excluded."expiresAt"
        WHERE ${force} OR "Lease"."expiresAt" <= ${this.now}
      RETURNING epoch`;
    return row?.epoch;
  }
}
