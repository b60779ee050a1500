import type { FormerPricing } from "@airfield/domain";
import { Repository } from "../repository.ts";

export type FormerPricesRecord = FormerPricing & { organizationId: string };

export class FormerPricesRepository extends Repository {
  /** Those that applied at any time after `time`, or still do, in order. */
  async after(organizationIds: readonly string[], time: Date): Promise<FormerPricesRecord[]> {
    return this.client.$queryRaw<FormerPricesRecord[]>`
      SELECT "organizationId", until, "planName" AS plan, prices FROM "FormerPrices"
      WHERE "organizationId" = ANY (${organizationIds}) AND until > ${time} ORDER BY until`;
  }

  /** Each replaces what its account was to keep past `now`. The caller holds the accounts. */
  async keep(rows: readonly (FormerPricesRecord & { now: Date })[]): Promise<void> {
    const json = JSON.stringify(rows);
    await this.client.$executeRaw`
      DELETE FROM "FormerPrices" f USING jsonb_to_recordset(${json}::jsonb) given ("organizationId" text, now timestamptz)
      WHERE f."organizationId" = given."organizationId" AND f.until > given.now`;
    // After two changes in one second, the prices between them have applied to nothing.
    await this.client.$executeRaw`
      INSERT INTO "FormerPrices" ("organizationId", until, "planName", prices)
      SELECT * FROM jsonb_to_recordset(${json}::jsonb) given ("organizationId" text, until timestamptz, plan text, prices jsonb)
      ON CONFLICT DO NOTHING`;
  }
}
