import { z } from "zod";

/** What a node says of itself, without anything that a heartbeat changes. */
export const nodeFacts = z.object({
  name: z.string(),
  uid: z.string(),
  ready: z.boolean(),
  problems: z.array(z.string()).describe("Why it is not ready, and what it is short of"),
  unschedulable: z.boolean(),
  kubeletVersion: z.string(),
  address: z.string().nullable(),
  system: z.string(),
  cpu: z.string().describe("A Kubernetes quantity"),
  memory: z.string().describe("A Kubernetes quantity"),
  createdAt: z.iso.datetime(),
});
export type NodeFacts = z.infer<typeof nodeFacts>;

export const nodeView = nodeFacts.extend({
  endpoint: z.string().nullable().describe("The URL that its kubelet dials; null if that is not known"),
  dependsOn: z
    .object({ formerAuthority: z.boolean(), formerHostnames: z.array(z.string()) })
    .describe("What cannot be retired without cutting it off"),
});
export type NodeView = z.infer<typeof nodeView>;

export const joinPurpose = z.enum(["join", "move"]);
export type JoinPurpose = z.infer<typeof joinPurpose>;

export const joinTokenView = z.object({
  id: z.string().describe("The token's public half"),
  purpose: joinPurpose,
  state: z
    .enum(["active", "expired", "revoking", "revoked"])
    .describe("While it is revoking, the cluster may still accept it"),
  createdBy: z.string(),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime(),
});
export type JoinTokenView = z.infer<typeof joinTokenView>;

export const nodeCommand = joinTokenView.extend({
  token: z.string().describe("Shown only here"),
  endpoint: z.string(),
  caCertHashes: z.array(z.string()),
  command: z.string().describe("To run as root on the node"),
  cloudInit: z.string().nullable().describe("The join command as user data; null for a move"),
  warnings: z.array(z.string()),
});
export type NodeCommand = z.infer<typeof nodeCommand>;

export function joinTokenContext(clusterId: string, tokenId: string): string {
  return `cluster/${clusterId}/join-token/${tokenId}`;
}
