import { Repository } from "../repository.ts";
import { type SealedColumn, sealedColumns } from "./sealed-columns.ts";

export interface SealedValue {
  keys: string[];
  sealed: string;
}

/** SQL for the label of the master key that a column's value names; null for anything else. */
export function labelIn(column: string): string {
  return `substring(substr("${column}", 1, 24) FROM '^v1\\.(\\d+-[0-9a-f]{8})\\.')`;
}

/** Table and column names come from `sealedColumns`, never from a user. */
export class SealedValueRepository extends Repository {
  async countByLabel(): Promise<Map<string, number>> {
    const labels = sealedColumns.map(({ table, column }) => `SELECT ${labelIn(column)} AS label FROM "${table}"`);
    const rows = await this.client.$queryRawUnsafe<{ label: string; count: number }[]>(
      `SELECT label, count(*)::int FROM (${labels.join(" UNION ALL ")}) labels WHERE label IS NOT NULL GROUP BY label`,
    );
    return new Map(rows.map(({ label, count }) => [label, count]));
  }

  /** The keys of the rows in which another master key than `label` seals the column. */
  async stale({ table, column, keys }: SealedColumn, label: string): Promise<string[][]> {
    const rows = await this.client.$queryRawUnsafe<{ keys: string[] }[]>(
      `SELECT DISTINCT ARRAY[${keys.map((key) => `"${key}"::text`)}] AS keys FROM "${table}" WHERE ${labelIn(column)} <> $1`,
      label,
    );
    return rows.map((row) => row.keys);
  }

  async read(place: SealedColumn, keys: string[], label: string): Promise<SealedValue[]> {
    const { table, column } = place;
    const rows = await this.client.$queryRawUnsafe<{ sealed: string }[]>(
      `SELECT "${column}" AS sealed FROM "${table}" WHERE ${labelIn(column)} <> $1 AND ${matchingKeys(place, 2)}`,
      label,
      ...keys,
    );
    return rows.map(({ sealed }) => ({ keys, sealed }));
  }

  /** Does nothing if the value has changed since it was read. */
  async replace(place: SealedColumn, { keys, sealed }: SealedValue, resealed: string): Promise<void> {
    const { table, column } = place;
    await this.client.$executeRawUnsafe(
      `UPDATE "${table}" SET "${column}" = $1 WHERE "${column}" = $2 AND ${matchingKeys(place, 3)}`,
      resealed,
      sealed,
      ...keys,
    );
  }
}

function matchingKeys({ keys }: SealedColumn, firstParameter: number): string {
  return keys.map((key, index) => `"${key}" = $${firstParameter + index}`).join(" AND ");
}
