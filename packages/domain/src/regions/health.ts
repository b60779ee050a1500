import { z } from "zod";

export const regionCause = z.object({
  code: z.enum(["Unreachable", "TimedOut", "TlsFailed", "Unauthorized", "Unavailable"]),
  detail: z.string().describe("For operators: it may quote addresses"),
});
export type RegionCause = z.infer<typeof regionCause>;

export const regionHealth = z.object({
  cause: regionCause.nullable().describe("Null while it is healthy"),
  since: z.iso.datetime().describe("When the cause last changed"),
  server: z.string().nullable().describe("The address of the management cluster's API"),
  version: z.string().nullable().describe("The management cluster's Kubernetes version"),
  identity: z.string().nullable().describe("Tells one management cluster from another, whatever its address"),
  warnings: z.array(z.string()).describe("What the last permission check found"),
});
export type RegionHealth = z.infer<typeof regionHealth>;

export function uncheckedRegion(now: Date): RegionHealth {
  return { cause: null, since: now.toISOString(), server: null, version: null, identity: null, warnings: [] };
}

const wordings: Record<RegionCause["code"], { fact: string; remedy: string }> = {
  Unreachable: { fact: "cannot be reached", remedy: "Check its API server, and the way to it from the workers." },
  TimedOut: { fact: "does not answer", remedy: "Check its API server, and the way to it from the workers." },
  TlsFailed: { fact: "fails the TLS handshake", remedy: "If its CA or name changed, replace the credentials." },
  Unauthorized: { fact: "refuses Airfield's credentials", remedy: "Replace them, or restore their RBAC." },
  Unavailable: { fact: "is unavailable", remedy: "" },
};

/** Safe to show to tenants. */
export function describeRegionCause(name: string, { code }: RegionCause): string {
  return `Region ${name} ${wordings[code].fact}.`;
}

export function explainRegionCause(name: string, { code, detail }: RegionCause): string {
  const { fact, remedy } = wordings[code];
  return `Region ${name} ${fact}${detail && ` (${detail.replace(/\.$/, "")})`}. ${remedy}`.trim();
}
