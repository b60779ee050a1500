import { laterOf, type PlanView, poolOrganizationId, type QuotaUse, type Suspension } from "@airfield/domain";
import { type BillingAccount, type Plan, Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import { toPlan } from "./plans.ts";

export interface AccountRecord {
  organizationId: string;
  organizationName: string;
  plan: PlanView | null;
  operatorSuspension: string | null;
  billingSuspension: string | null;
  suspension: Suspension | null;
  stripeCustomerId: string | null;
  meterError: string | null;
  meterErrorAt: Date | null;
  reportedUntil: Date;
  unreported: boolean;
  openMonth: Date | null;
}

export type AccountChange = Partial<
  Omit<AccountRecord, "organizationId" | "organizationName" | "plan" | "suspension"> & {
    planId: string | null;
    suspendedAt: Date | null;
  }
>;

export interface LockedAccount {
  account: AccountRecord;
  now: Date;
}

const include = { plan: true };

function toRecord({ plan, planId: _, suspendedAt, ...row }: BillingAccount & { plan: Plan | null }): AccountRecord {
  const sources = (["operator", "billing"] as const).filter((source) => row[`${source}Suspension`] !== null);
  const reason = sources.map((source) => row[`${source}Suspension`]).join(" ");
  return {
    ...row,
    plan: plan && toPlan(plan),
    suspension: suspendedAt && { since: suspendedAt.toISOString(), reason, sources },
  };
}

export class AccountRepository extends Repository {
  async find(where: { organizationId: string } | { stripeCustomerId: string }): Promise<AccountRecord | undefined> {
    const row = await this.client.billingAccount.findUnique({ where, include });
    return row ? toRecord(row) : undefined;
  }

  /** For an organisation that is known to exist, or to have existed. */
  async get(organizationId: string): Promise<AccountRecord> {
    return toRecord(await this.client.billingAccount.findUniqueOrThrow({ where: { organizationId }, include }));
  }

  /**
   * Holds the account until the transaction ends; take it after clusters and before the first event. The time is read
   * under the lock and never lies in what was reported, so no change can alter a report.
   */
  async lock(organizationId: string): Promise<LockedAccount> {
    await this.client
      .$queryRaw`SELECT 1 FROM "BillingAccount" WHERE "organizationId" = ${organizationId} FOR NO KEY UPDATE`;
    const account = await this.get(organizationId);
    return { account, now: laterOf(await this.meteringTime(), account.reportedUntil) };
  }

  /** Holds every account whose usage the plan still prices, as `lock` holds one. */
  async lockOnPlan(planId: string): Promise<(LockedAccount & { deleted: boolean })[]> {
    const held = await this.client.$queryRaw<{ id: string; deleted: boolean }[]>`
      SELECT "organizationId" AS id, o.id IS NULL AS deleted
      FROM "BillingAccount" a LEFT JOIN "Organization" o ON o.id = "organizationId"
      WHERE "planId" = ${planId} AND (o.id IS NOT NULL OR "openMonth" IS NOT NULL)
      ORDER BY "organizationId" FOR NO KEY UPDATE OF a`;
    const isDeleted = new Map(held.map(({ id, deleted }) => [id, deleted]));
    const accounts = (await this.client.billingAccount.findMany({ where: { planId }, include })).map(toRecord);
    const now = await this.meteringTime();
    return accounts.flatMap((account) => {
      const deleted = isDeleted.get(account.organizationId);
      return deleted === undefined ? [] : [{ account, deleted, now: laterOf(now, account.reportedUntil) }];
    });
  }

  async meteringTime(): Promise<Date> {
    const [{ now }] = await this.client.$queryRaw<
      [{ now: Date }]
    >`SELECT date_trunc('second', ${this.timeOr(Prisma.sql`usage_clock()`)}) AS now`;
    return now;
  }

  async update(organizationId: string, data: AccountChange): Promise<void> {
    await this.client.billingAccount.update({ where: { organizationId }, data, select: { organizationId: true } });
  }

  /** In order of name and id, starting past `after`. */
  async list(
    { search = "", deleted }: { search?: string; deleted: boolean },
    limit: number,
    [name = "", id = ""]: string[] = [],
  ): Promise<AccountRecord[]> {
    const found = await this.client.$queryRaw<{ id: string }[]>`
      SELECT "organizationId" AS id FROM "BillingAccount" a
      WHERE strpos("organizationName", ${search.toLowerCase()}) > 0 AND "organizationId" <> ${poolOrganizationId}
        AND ("organizationName", "organizationId") > (${name}, ${id})
        AND ${deleted} <> EXISTS (SELECT FROM "Organization" WHERE id = a."organizationId")
      ORDER BY "organizationName", "organizationId" LIMIT ${limit}`;
    const rows = await this.client.billingAccount.findMany({
      where: { organizationId: { in: found.map((row) => row.id) } },
      orderBy: [{ organizationName: "asc" }, { organizationId: "asc" }],
      include,
    });
    return rows.map(toRecord);
  }

  /** Accounts with usage before `reportUntil` to report, or with a month before `month` to close. */
  async due(reportUntil: Date, month: Date): Promise<string[]> {
    const rows = await this.client.billingAccount.findMany({
      where: { OR: [{ unreported: true, reportedUntil: { lt: reportUntil } }, { openMonth: { lt: month } }] },
      select: { organizationId: true },
    });
    return rows.map(({ organizationId }) => organizationId);
  }

  /** A lowered replica count still counts until it is in effect, since a failed change is rolled back. */
  async quotaUse(organizationId: string): Promise<QuotaUse> {
    const [use] = await this.client.$queryRaw<[QuotaUse]>`
      SELECT count(*)::int AS clusters,
        coalesce(sum(greatest((spec->>'replicas')::int, ("lastGoodSpec"->>'replicas')::int)), 0)::int AS replicas,
        coalesce(sum((
          SELECT quantity FROM "UsageInterval" WHERE "clusterId" = c.id AND meter = 'storage'
          ORDER BY "endedAt" DESC, id DESC LIMIT 1
        )), 0)::float8 AS "storageBytes"
      FROM "Cluster" c WHERE "organizationId" = ${organizationId} AND "deletionRequestedAt" IS NULL`;
    return use;
  }
}
