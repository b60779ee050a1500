import { defaultResources, newId, noLimits, type PlanPrices, type PlanView } from "@airfield/domain";
import type { Plan } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export function toPlan({ id, name, isDefault, limits, prices, resources }: Plan): PlanView {
  return {
    id,
    name,
    isDefault: isDefault === true,
    limits: { ...noLimits, ...(limits as object) },
    prices: prices as PlanPrices,
    resources: { ...defaultResources, ...(resources as object) },
  };
}

export class PlanRepository extends Repository {
  /** Changes to plans and to who has them take turns. Take this before any other lock. */
  async lockAll(): Promise<void> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield plans'))`;
  }

  async findByName(name: string): Promise<PlanView | undefined> {
    const row = await this.client.plan.findUnique({ where: { name } });
    return row ? toPlan(row) : undefined;
  }

  async list(limit: number, after?: string): Promise<PlanView[]> {
    const rows = await this.client.plan.findMany({
      where: { name: { gt: after } },
      orderBy: { name: "asc" },
      take: limit,
    });
    return rows.map(toPlan);
  }

  /** A new default replaces the old one. */
  async save({ name, isDefault, limits, prices, resources }: Omit<PlanView, "id">): Promise<PlanView> {
    if (isDefault)
      await this.client.plan.updateMany({ where: { isDefault, name: { not: name } }, data: { isDefault: null } });
    const fields = { isDefault: isDefault || null, limits, prices, resources };
    return toPlan(
      await this.client.plan.upsert({ where: { name }, create: { id: newId("l"), name, ...fields }, update: fields }),
    );
  }

  /** Organisations that have the plan, and deleted ones whose last month it has yet to price. */
  async holders(id: string): Promise<string[]> {
    // Waits for an organisation that is being created with this plan.
    await this.client.$queryRaw`SELECT id FROM "Plan" WHERE id = ${id} FOR UPDATE`;
    const rows = await this.client.$queryRaw<{ name: string }[]>`
      SELECT "organizationName" AS name FROM "BillingAccount" a
      WHERE "planId" = ${id}
        AND ("openMonth" IS NOT NULL OR EXISTS (SELECT FROM "Organization" WHERE id = a."organizationId"))
      ORDER BY name`;
    return rows.map(({ name }) => name);
  }

  async remove(id: string): Promise<void> {
    await this.client.plan.delete({ where: { id } });
  }
}
