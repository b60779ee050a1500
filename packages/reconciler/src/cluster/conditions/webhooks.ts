import type { ClusterRecord } from "@airfield/db";
import { type ConditionReport, type Diagnosis, keepsNodesOut, type WebhookHealth } from "@airfield/domain";

type NamedCluster = Pick<ClusterRecord, "name" | "organizationName">;

const mostNamed = 20;

function sentences(all: string[]): string {
  const more = all.length > mostNamed ? [`There are ${all.length - mostNamed} more.`] : [];
  return [...all.slice(0, mostNamed), ...more].join(" ");
}

function describeWebhook({ name, kind, configuration, cause, failsClosed, blocks }: WebhookHealth): string {
  return `Webhook ${name} (${kind} ${configuration}) ${failsClosed ? "blocks" : "delays, and no longer checks,"} ${blocks}. ${cause}`;
}

function webhookCondition({ webhooks }: Diagnosis, cluster: NamedCluster): ConditionReport {
  const type = "WebhooksReachable";
  const dead = webhooks.filter(({ state }) => state === "unreachable");
  if (dead.length === 0) return { type, status: "True", reason: "Reachable", message: "No webhook is known to fail." };
  const message = sentences(dead.map(describeWebhook));
  if (!dead.some(keepsNodesOut)) return { type, status: "False", reason: "Unreachable", message };
  const command = `airfield cluster recover ${cluster.name} --org ${cluster.organizationName}`;
  const remedy = `Nodes cannot join or run pods meanwhile; \`${command}\` lets them in.`;
  return { type, status: "False", reason: "NodesKeptOut", message: `${message} ${remedy}` };
}

function apiServiceCondition({ apiServices }: Diagnosis): ConditionReport {
  const type = "APIServicesAvailable";
  if (apiServices.length === 0)
    return { type, status: "True", reason: "Available", message: "No aggregated API is known to fail." };
  const message = sentences(
    apiServices.map(({ name, blocks, cause }) => `APIService ${name} blocks ${blocks}. ${cause}`),
  );
  return { type, status: "False", reason: "Unavailable", message };
}

export function diagnosisConditions(diagnosis: Diagnosis, cluster: NamedCluster): ConditionReport[] {
  return [webhookCondition(diagnosis, cluster), apiServiceCondition(diagnosis)];
}
