import { type ComponentName, closestWord } from "@airfield/domain";
import { minorOf } from "../version.ts";
import catalogue from "./catalogue.json" with { type: "json" };

export type TableName = ComponentName | "admissionPlugins" | "featureGates";

// Written by infra/flag-catalogue.ts. A key is a name, followed for a flag by its type; a value lists the minors.
const tables: Record<TableName, Record<string, string>> = catalogue;

export const tableNames = Object.keys(tables) as TableName[];

/** The names that a version has, each with its value type if it is a flag. */
export function entriesOf(table: TableName, version: string): Map<string, string> {
  const minor = String(minorOf(version));
  const present = rowsOf(table).filter(({ minors }) => minors.includes(minor));
  return new Map(present.map(({ name, type }) => [name, type]));
}

/** The way out for a name that the version lacks. `prefix` is how such names are written. */
export function adviceFor(table: TableName, version: string, name: string, prefix = ""): string {
  const minors = rowsOf(table).flatMap((row) => (row.name === name ? row.minors : []));
  if (minors.length > 0)
    return `It can be set in ${minors
      .sort()
      .map((minor) => `1.${minor}`)
      .join(", ")}. Remove it.`;
  const closest = closestWord(name, [...entriesOf(table, version).keys()]);
  return closest === undefined ? "Remove it." : `Did you mean ${prefix}${closest}?`;
}

function rowsOf(table: TableName): { name: string; type: string; minors: string[] }[] {
  return Object.entries(tables[table]).map(([key, minors]) => {
    const [name = "", type = ""] = key.split(" ");
    return { name, type, minors: minors.split(" ") };
  });
}
