import { type Clock, systemClock } from "@airfield/domain";
import { Prisma, type PrismaClient } from "./generated/client.ts";

/** Columns with `@default(now())`, other than `createdAt` and `updatedAt`. */
const otherDefaults: Partial<Record<Prisma.ModelName, string[]>> = {
  Transfer: ["startedAt", "phaseStartedAt"],
  MeterReport: ["nextAttemptAt"],
  PoolClaim: ["at"],
};

type Writes = Partial<Record<"data" | "create" | "update", object>>;

/** Prisma fills in `@default(now())` and `@updatedAt` from the wall clock. This has it use another. */
export function stampedBy(prisma: PrismaClient, clock: Clock): PrismaClient {
  if (clock === systemClock) return prisma;
  function stamp(model: Prisma.ModelName, row: object, isNew: boolean): object {
    if (Array.isArray(row)) return row.map((each) => stamp(model, each, isNew));
    const columns = isNew ? ["updatedAt", "createdAt", ...(otherDefaults[model] ?? [])] : ["updatedAt"];
    const present = columns.filter((column) => column in Prisma[`${model}ScalarFieldEnum`]);
    return { ...Object.fromEntries(present.map((column) => [column, clock.now()])), ...row };
  }
  return prisma.$extends({
    query: {
      $allModels: {
        $allOperations({ model, operation, args, query }) {
          const { data, create, update } = args as Writes;
          return query({
            ...args,
            ...(data && { data: stamp(model, data, operation.startsWith("create")) }),
            ...(create && update && { create: stamp(model, create, true), update: stamp(model, update, false) }),
          } as typeof args);
        },
      },
    },
  }) as unknown as PrismaClient;
}
