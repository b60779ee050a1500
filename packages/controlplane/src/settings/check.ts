import { type ClusterSpec, componentName, type FieldIssue, kubernetesVersions } from "@airfield/domain";
import { entriesOf, tableNames } from "../catalogue.ts";
import { extraArgIssues } from "./extra-args.ts";
import { admissionPluginIssues, featureGateIssues, gateDependencyIssues } from "./switches.ts";

/** What in a canonical spec its version of Kubernetes would not take, or Airfield does not allow. */
export function checkSettings(spec: ClusterSpec): FieldIssue[] {
  return [
    ...admissionPluginIssues(spec),
    ...featureGateIssues(spec),
    ...gateDependencyIssues(spec),
    ...componentName.options.flatMap((component) => extraArgIssues(spec, component)),
  ];
}

/** For start-up: throws when a version is on offer that the built-in catalogue does not cover. */
export function checkTemplates(versions: readonly string[] = kubernetesVersions): void {
  for (const version of versions) {
    const missing = tableNames.filter((table) => entriesOf(table, version).size === 0);
    if (missing.length === 0) continue;
    throw new Error(
      `The catalogue lacks ${missing.join(", ")} for Kubernetes ${version}. Run infra/flag-catalogue.ts.`,
    );
  }
}
