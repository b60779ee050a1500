import { isStorableText, mergePatch, sameJson, specLimits } from "@airfield/domain";
import { type Reading, readCluster } from "./cluster.ts";
import { addressFields, mappedFields, removedPlugins } from "./kamaji-fields.ts";
import { surveyFields } from "./kamaji-survey.ts";

export const kamajiType = { apiVersion: "kamaji.clastix.io/v1alpha1", kind: "TenantControlPlane" } as const;

/** A TenantControlPlane on its way to Airfield's shape. Both maps are keyed by Airfield's field. */
interface Translation {
  values: Map<string, unknown>;
  /** The Kamaji field that a value, or one entry of a list, came from. */
  origins: Map<string, string>;
  warnings: string[];
}

export function readTenantControlPlane(document: Record<string, unknown>): Reading {
  const survey = surveyFields(document);
  const translation = translate(survey.values);
  fitReplicas(translation);
  dropRemovedPlugins(translation);
  addAddresses(translation, survey.values);

  const { values, origins } = translation;
  const draft = { name: values.get("metadata.name"), labels: values.get("metadata.labels"), spec: nestSpec(values) };
  const { cluster, issues, warnings } = readCluster(draft, "metadata");
  const datastore = values.get("datastore");
  if (typeof datastore === "string" && isStorableText(datastore) && datastore.length <= 253) {
    if (cluster !== undefined) cluster.datastore = datastore;
  } else if (datastore !== undefined) {
    issues.push({ field: "datastore", message: "This must be the name of a datastore." });
  }
  return {
    cluster,
    issues: [...survey.issues, ...issues.map((issue) => ({ ...issue, field: originOf(issue.field, origins) }))],
    warnings: [
      ...warnings.map((warning) => warning.replace(/^[^:]+/, (field) => originOf(field, origins))),
      ...translation.warnings,
      ...survey.warnings,
    ],
  };
}

function translate(given: Map<string, unknown>): Translation {
  const translation: Translation = { values: new Map(), origins: new Map(), warnings: [] };
  const { values, origins, warnings } = translation;
  for (const [field, target] of Object.entries(mappedFields)) {
    const raw = given.get(field);
    if (raw === undefined || raw === "" || sameJson(raw, [])) continue;
    const single = field.endsWith("Cidr");
    const value = single ? [raw] : raw;
    if (!values.has(target)) {
      values.set(target, value);
      origins.set(target, field);
      if (single) origins.set(`${target}[0]`, field);
    } else if (!sameJson(values.get(target), value)) {
      warnings.push(`${field}: Ignored. ${origins.get(target)} takes precedence.`);
    }
  }
  return translation;
}

function fitReplicas({ values, origins, warnings }: Translation): void {
  const wanted = values.get("spec.replicas");
  if (typeof wanted !== "number" || !Number.isInteger(wanted) || wanted < 0) return;
  const replicas = Math.min(Math.max(wanted, 1), specLimits.replicas);
  if (replicas === wanted) return;
  values.set("spec.replicas", replicas);
  warnings.push(`${origins.get("spec.replicas")}: A cluster has 1 to ${specLimits.replicas}, so ${replicas} is used.`);
}

function dropRemovedPlugins({ values, origins, warnings }: Translation): void {
  const target = "spec.admissionPlugins.enable";
  const plugins = values.get(target);
  if (!Array.isArray(plugins)) return;
  const kept: unknown[] = [];
  for (const [index, plugin] of plugins.entries()) {
    if (removedPlugins.includes(plugin)) continue;
    origins.set(`${target}[${kept.length}]`, `${origins.get(target)}[${index}]`);
    kept.push(plugin);
  }
  values.set(target, kept);
  for (const plugin of removedPlugins.filter((name) => plugins.includes(name))) {
    warnings.push(`${origins.get(target)}: ${plugin} is left out, since Kubernetes has removed it.`);
  }
}

function addAddresses({ values, origins, warnings }: Translation, given: Map<string, unknown>): void {
  const target = "spec.endpoint.extraSans";
  for (const field of addressFields.filter((name) => given.get(name))) {
    const names = values.get(target) ?? [];
    if (!Array.isArray(names)) return;
    origins.set(`${target}[${names.length}]`, field);
    values.set(target, [...names, given.get(field)]);
    warnings.push(`${field}: This only goes in the certificate. The cluster is served at the router's address.`);
  }
}

function nestSpec(values: Map<string, unknown>): unknown {
  let spec: unknown = {};
  for (const [field, value] of values) {
    const [root, ...keys] = field.split(".");
    if (root !== "spec") continue;
    const nested = keys.reduceRight((inner, key) => ({ [key]: inner }), value);
    spec = mergePatch(spec, nested);
  }
  return spec;
}

function originOf(field: string, origins: Map<string, string>): string {
  const list = field.replace(/\[\d+\]$/, "");
  const source = origins.get(list) ?? Object.keys(mappedFields).find((name) => mappedFields[name] === list) ?? list;
  return origins.get(field) ?? source + field.slice(list.length);
}
