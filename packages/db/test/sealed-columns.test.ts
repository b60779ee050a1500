import { expect, it } from "vitest";
import { Prisma } from "../src/generated/client.ts";
import { sealedColumns } from "../src/index.ts";

const columnsOf = (table: string): string[] => Object.keys(Prisma[`${table}ScalarFieldEnum`]);

it("lists every sealed column of the schema, so that a rotation of the master key covers it", () => {
  const inSchema = Object.keys(Prisma.ModelName).flatMap((table) =>
    columnsOf(table)
      .filter((column) => /^sealed|Sealed/.test(column))
      .map((column) => `${table}.${column}`),
  );
  expect(sealedColumns.map(({ table, column }) => `${table}.${column}`).sort()).toEqual(inSchema.sort());
});

it.each(sealedColumns)("finds $table.$column by columns that exist", ({ table, column, keys, context }) => {
  // The check at start-up goes by this prefix.
  expect(column).toMatch(/^sealed/);
  expect(columnsOf(table)).toEqual(expect.arrayContaining([...keys]));
  expect(keys.length).toBeGreaterThanOrEqual(context.length);
});
