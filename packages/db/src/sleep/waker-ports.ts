import { Repository } from "../repository.ts";

export interface WakerPortRecord {
  clusterId: string;
  /** The address to listen on. */
  host: string;
  port: number;
}

export class WakerPortRepository extends Repository {
  async find(clusterId: string): Promise<WakerPortRecord | undefined> {
    return (await this.client.wakerPort.findUnique({ where: { clusterId } })) ?? undefined;
  }

  /** Of the given clusters, or of all. */
  list(clusterIds?: string[]): Promise<WakerPortRecord[]> {
    return this.client.wakerPort.findMany({ where: { clusterId: clusterIds && { in: clusterIds } } });
  }

  count(): Promise<number> {
    return this.client.wakerPort.count();
  }

  /** Gives the cluster a free port of the range, or returns undefined when the range is full. */
  async reserve(
    clusterId: string,
    host: string,
    range: { first: number; count: number },
  ): Promise<WakerPortRecord | undefined> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield waker ports'))`;
    await this.client.wakerPort.deleteMany({ where: { clusterId } });
    // At random, so that a route which outlived its cluster is unlikely to lead to another.
    const [row] = await this.client.$queryRaw<WakerPortRecord[]>`
      INSERT INTO "WakerPort" ("clusterId", host, port)
      SELECT ${clusterId}, ${host}, candidate
      FROM generate_series(${range.first}::int, ${range.first + range.count - 1}::int) candidate
      WHERE NOT EXISTS (SELECT FROM "WakerPort" WHERE port = candidate)
      ORDER BY random() LIMIT 1 RETURNING *`;
    return row;
  }
}
