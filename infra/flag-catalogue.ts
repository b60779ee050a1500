// Regenerates the catalogue of flags, admission plugins and feature gates from the binaries' own help.
// Usage: node infra/flag-catalogue.ts BIN_FOLDER...   (one folder for each supported Kubernetes version)
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const binaries = {
  apiServer: "kube-apiserver",
  controllerManager: "kube-controller-manager",
  scheduler: "kube-scheduler",
};
const target = join(import.meta.dirname, "../packages/controlplane/src/catalogue.json");

/** Each entry maps to the minors that have it, such as "30 31 32". */
type Table = Record<string, string>;

function run(folder: string, binary: string, flag: string): string {
  return execFileSync(join(folder, binary), [flag], { encoding: "utf8" });
}

function flagsIn(help: string): string[] {
  const lines = help.matchAll(/^ {2}(?:-\w, | {4})--([a-z0-9-]+)(?: ([^\s[]+))?/gm);
  return [...lines].map(([, name, type = "bool"]) => `${name} ${/^\w+$/.test(type) ? type : "other"}`);
}

/** Each with "on" if it is by default, and else with the gate that turns on its whole stage. */
function gatesIn(help: string): string[] {
  const lines = help.matchAll(/(\w+)=true\|false \((\w+) - default=(\w+)/g);
  return [...lines].map(
    ([, name, stage, on]) => `${name} ${on === "true" ? "on" : stage === "ALPHA" ? "AllAlpha" : "AllBeta"}`,
  );
}

function pluginsIn(help: string): string[] {
  const [, list] = /--enable-admission-plugins .*list of admission plugins: ([\w, ]+)\./.exec(help) ?? [];
  if (list === undefined) throw new Error("The API server's help no longer lists its admission plugins.");
  return list.split(", ");
}

const folders = process.argv.slice(2);
if (folders.length === 0) throw new Error("Usage: node infra/flag-catalogue.ts BIN_FOLDER...");

const tables: Record<string, Map<string, Set<string>>> = {};
function record(table: string, entries: string[], minor: string): void {
  if (entries.length === 0) throw new Error(`Nothing was found for ${table} in 1.${minor}.`);
  const rows = tables[table] ?? new Map<string, Set<string>>();
  for (const entry of entries) rows.set(entry, (rows.get(entry) ?? new Set<string>()).add(minor));
  tables[table] = rows;
}

for (const folder of folders) {
  const [, minor] = /v1\.(\d+)\./.exec(run(folder, binaries.apiServer, "--version")) ?? [];
  if (minor === undefined) throw new Error(`The API server in ${folder} does not tell its version.`);
  const helps = Object.entries(binaries).map(([component, binary]) => ({
    component,
    help: run(folder, binary, "--help"),
  }));
  for (const { component, help } of helps) {
    record(component, flagsIn(help), minor);
    if (component === "apiServer") record("admissionPlugins", pluginsIn(help), minor);
  }
  // A cluster's gates go to all three components, so only those that all three know count.
  const isShared = (gate: string): boolean =>
    helps.every(({ help }) => new RegExp(`\\b${gate.split(" ")[0]}=true\\|`).test(help));
  record("featureGates", gatesIn(helps[0]?.help ?? "").filter(isShared), minor);
}

function sorted(rows: Map<string, Set<string>>): Table {
  return Object.fromEntries([...rows.keys()].sort().map((key) => [key, [...(rows.get(key) ?? [])].sort().join(" ")]));
}
const catalogue = Object.fromEntries(Object.entries(tables).map(([name, rows]) => [name, sorted(rows)]));
writeFileSync(target, `${JSON.stringify(catalogue, null, 2)}\n`);
