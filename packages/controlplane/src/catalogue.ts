import { type ComponentName, closestWord, kubernetesVersions } from "@airfield/domain";
import catalogue from "./catalogue.json" with { type: "json" };
import { minorOf } from "./version.ts";

export type TableName = ComponentName | "admissionPlugins" | "featureGates";

// Written by infra/flag-catalogue.ts. A key is a name, followed by a flag's type or by what turns a gate on; a value
// lists the minors.
const tables: Record<TableName, Record<string, string>> = catalogue;

export const tableNames = Object.keys(tables) as TableName[];

const entries = new Map<string, Map<string, string>>();
for (const table of tableNames) {
  for (const [key, minors] of Object.entries(tables[table])) {
    const [name = "", type = ""] = key.split(" ");
    for (const minor of minors.split(" ")) {
      entries.set(`${table} ${minor}`, (entries.get(`${table} ${minor}`) ?? new Map()).set(name, type));
    }
  }
}

/** The names that a version has, each with what follows it in the catalogue. */
export function entriesOf(table: TableName, version: string): ReadonlyMap<string, string> {
  return entries.get(`${table} ${minorOf(version)}`) ?? new Map();
}

/** The way out for a name that the version lacks. `prefix` is how such names are written. */
export function adviceFor(table: TableName, version: string, name: string, prefix = ""): string {
  const others = kubernetesVersions.filter((other) => entriesOf(table, other).has(name)).toSorted();
  if (others.length > 0)
    return `It can be set in ${others.map((other) => `1.${minorOf(other)}`).join(", ")}. Remove it.`;
  const closest = closestWord(name, [...entriesOf(table, version).keys()]);
  return closest === undefined ? "Remove it." : `Did you mean ${prefix}${closest}?`;
}
