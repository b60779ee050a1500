import type { Command } from "commander";
import { group } from "../frame/index.ts";
import { addBundleChanges } from "./change-bundle.ts";
import { addBundleReads } from "./read-bundles.ts";
import { addResults } from "./results.ts";

export function addApplyCommands(program: Command): void {
  const bundle = group(program, "bundle", "Keep your own manifests and Helm charts in clusters");
  addBundleChanges(bundle);
  addBundleReads(bundle);
  addResults(group(program, "cluster", ""));
}
