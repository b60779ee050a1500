import { z } from "zod";
import { role } from "../access.ts";

const kinds = ["apiKey", "token", "invitation", "hook", "joinToken", "kubeconfig", "passwordLink"] as const;

/** Something that was made with someone's access, and gives access itself. */
export const derivedAccess = z.object({
  kind: z.enum(kinds),
  id: z.string(),
  name: z.string().describe("For a kubeconfig or a join token, its cluster"),
  org: z.string().nullable(),
  role: role.nullable(),
  madeWith: z.string().nullable().describe("The id of the key that made it, where that is listed too"),
});
export type DerivedAccess = z.infer<typeof derivedAccess>;

export const revocationPreview = z.object({
  items: z.array(derivedAccess).describe("What ends unless it is taken over, each after the key that made it"),
  mayTakeOver: z.boolean().describe("False where the caller's own access ends too"),
  clusters: z
    .array(z.object({ org: z.string(), name: z.string() }))
    .describe("Where admin access ends. What was made inside them ends when their CAs and keys are rotated"),
  bundles: z
    .array(z.object({ org: z.string(), name: z.string(), authorId: z.string() }))
    .describe("These are held, unless their author is a key that is taken over"),
});
export type RevocationPreview = z.infer<typeof revocationPreview>;

const nouns: Record<DerivedAccess["kind"] | "member", string> = {
  member: "Member",
  apiKey: "API key",
  token: "Personal token",
  invitation: "Invitation of",
  hook: "Hook to",
  joinToken: "Join token for",
  kubeconfig: "Kubeconfigs for",
  passwordLink: "Password link for",
};

export function describeAccess({
  kind,
  name,
  role,
}: Pick<DerivedAccess, "name" | "role"> & { kind: keyof typeof nouns }): string {
  return `${nouns[kind]} ${name}${role === null ? "" : ` (${role})`}`;
}

/** The others are personal, and easily made again. */
export function canBeTakenOver({ kind }: DerivedAccess): boolean {
  return kind !== "kubeconfig" && kind !== "passwordLink";
}

/** The ids that a take-over names, where `all` stands for everything that can pass on, but for what its key takes along. */
export function chosenIds(items: readonly DerivedAccess[], takeOver: readonly string[]): Set<string> {
  const direct = items.filter((item) => item.madeWith === null && canBeTakenOver(item)).map(({ id }) => id);
  return new Set(takeOver.flatMap((id) => (id === "all" ? direct : [id])));
}

/** What is taken over stays, and a key that stays keeps what it made. */
export function keptIds(items: readonly DerivedAccess[], takeOver: readonly string[]): Set<string> {
  const kept = chosenIds(items, takeOver);
  for (const { id, madeWith } of items) if (madeWith !== null && kept.has(madeWith)) kept.add(id);
  return kept;
}

export function bundlesHeldBy(
  { items, bundles }: Pick<RevocationPreview, "items" | "bundles">,
  takeOver: readonly string[],
): RevocationPreview["bundles"] {
  const kept = keptIds(items, takeOver);
  return bundles.filter(({ authorId }) => !kept.has(authorId));
}
