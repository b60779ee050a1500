import { z } from "zod";
import { rangeContains } from "./spec/index.ts";
import { listed } from "./spec/wording.ts";

export const revocationKind = z.enum(["kubeconfigs", "joinToken", "addresses", "authorities"]);
export type RevocationKind = z.infer<typeof revocationKind>;

export const revocationState = z.enum(["pending", "inForce"]);
export type RevocationState = z.infer<typeof revocationState>;

export const revocationView = z.object({
  id: z.string(),
  org: z.string(),
  cluster: z.string(),
  kind: revocationKind,
  subject: z.string().describe("Whose kubeconfigs, the join token's id, the ranges that were narrowed, or which CAs"),
  state: revocationState.describe("`inForce` once every API server refuses it, and no connection made with it is open"),
  message: z.string().describe("What a pending one waits for"),
  requestedAt: z.iso.datetime(),
  inForceAt: z.iso.datetime().nullable(),
});
export type RevocationView = z.infer<typeof revocationView>;

/** For the answer to a call that ends access. */
export const withPendingRevocations = {
  pendingRevocations: z.array(revocationView).describe("Access that clusters may still honour: the newest 100"),
};

/** An API server remembers a token for 10 s, and hears a moment late that its Secret is gone. */
export const joinTokenMemorySeconds = 12;

export const revocationStepName = "enforceRevocations";

const leads: Record<RevocationKind, string> = {
  kubeconfigs: "kubeconfigs of",
  joinToken: "join token",
  addresses: "access from",
  authorities: "certificates of",
};

export function describeRevoked({ kind, subject }: Pick<RevocationView, "kind" | "subject">): string {
  return `${leads[kind]} ${subject}`;
}

/** Who may be connected and is no longer let in, if anyone. An empty list lets everyone in. */
export function addressesShutOut(before: readonly string[], after: readonly string[]): string | undefined {
  if (after.length === 0) return undefined;
  const lost = (before.length > 0 ? before : ["0.0.0.0/0", "::/0"]).filter(
    (range) => !after.some((kept) => rangeContains(kept, range)),
  );
  if (lost.length === 0) return undefined;
  if (before.length === 0) return "outside the allow-list";
  return listed(lost, 3);
}
