import { type JsonObject, listed, type WebhookKind, webhookKind } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";

export type Rule = { operations?: string[]; apiGroups?: string[]; resources?: string[] };

/** The fields that Airfield reads. The API server has validated them, and the others pass through untouched. */
export type Webhook = {
  name: string;
  failurePolicy: string;
  clientConfig: { service?: { namespace: string; name: string } };
  rules?: Rule[];
  matchConditions?: JsonObject[];
};

export type WebhookConfiguration = {
  apiVersion: string;
  kind: WebhookKind;
  metadata: { name: string; resourceVersion: string };
  webhooks?: Webhook[];
};

/** Group and resource of what has to be written before a new node runs a pod. */
const neededByNodes = [
  ["", "configmaps"],
  ["", "endpoints"],
  ["", "nodes"],
  ["", "nodes/status"],
  ["", "pods"],
  ["", "pods/binding"],
  ["", "pods/status"],
  ["", "secrets"],
  ["", "serviceaccounts/token"],
  ["certificates.k8s.io", "certificatesigningrequests"],
  ["certificates.k8s.io", "certificatesigningrequests/approval"],
  ["certificates.k8s.io", "certificatesigningrequests/status"],
  ["coordination.k8s.io", "leases"],
  ["discovery.k8s.io", "endpointslices"],
] as const;

const rulesShown = 3;
const resourcesShown = 6;

export async function readConfigurations(tenant: TenantApi): Promise<WebhookConfiguration[]> {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const lists = await Promise.all(webhookKind.options.map((kind) => tenant.list({ apiVersion, kind })));
  return lists.flat() as WebhookConfiguration[];
}

function covers(patterns: string[] = [], value: string): boolean {
  return patterns.includes("*") || patterns.includes(value);
}

export function matches({ rules = [] }: Webhook, operation: string, group: string, path: string): boolean {
  const [resource = "", subresource = ""] = path.split("/");
  const coversPath = (pattern: string): boolean => {
    const [resources = "", subresources = ""] = pattern.split("/");
    return covers([resources], resource) && covers([subresources], subresource);
  };
  return rules.some(
    (rule) => covers(rule.operations, operation) && covers(rule.apiGroups, group) && rule.resources?.some(coversPath),
  );
}

export function concernsNodes(webhook: Webhook): boolean {
  return neededByNodes.some(([group, path]) =>
    ["CREATE", "UPDATE"].some((verb) => matches(webhook, verb, group, path)),
  );
}

function describeRule({ operations = [], apiGroups = [], resources = [] }: Rule): string {
  const verbs = operations.includes("*") ? "every write to" : `${operations.join(", ")} of`;
  const everything = resources.some((pattern) => pattern === "*" || pattern === "*/*");
  const groups = everything && !apiGroups.includes("*") ? apiGroups.map((group) => group || "the core group") : [];
  const scope = groups.length > 0 ? ` in ${listed(groups, resourcesShown)}` : "";
  return `${verbs} ${everything ? "every resource" : listed(resources, resourcesShown)}${scope}`;
}

/** Rules may hold any text, also what Postgres cannot store. */
export function describeRules({ rules = [] }: Webhook): string {
  const text = listed(rules.map(describeRule), rulesShown, "; ") || "nothing";
  return text.slice(0, 400).replace(/[\p{Cc}\p{Cs}]/gu, " ");
}
