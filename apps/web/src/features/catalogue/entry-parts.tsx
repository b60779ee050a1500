import type { CatalogueEntryView, CataloguePolicy } from "@airfield/domain";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/badge.tsx";

export const cataloguePath = "/admin/catalogue";

export function entryPath(name: string): string {
  return `${cataloguePath}/${name}`;
}

export const policyTitles: Record<CataloguePolicy, string> = {
  optional: "Optional",
  default: "Default",
  enforced: "Enforced",
};

export function policyMeaning(policy: CataloguePolicy, cni: boolean): string {
  if (policy === "optional") return "A cluster has it if it asks for it.";
  if (policy === "default") return "A new cluster gets it unless it declines.";
  return cni
    ? "Every new cluster gets it, and cannot give it up. Others keep the network that they have."
    : "Every cluster has it, and cannot turn it off.";
}

function lookOf({ state, failing }: CatalogueEntryView): [Tone, string] {
  if (state === "failed") return ["danger", "Fetch failed"];
  if (state === "fetching") return ["info", "Fetching"];
  if (state === "unfetched") return ["neutral", "Not fetched yet"];
  return failing > 0 ? ["danger", `Failing in ${failing}`] : ["success", "Available"];
}

export function EntryBadge({ entry }: { entry: CatalogueEntryView }): ReactNode {
  const [tone, label] = lookOf(entry);
  return (
    <Badge tone={tone} dot pulse={tone === "info"}>
      {label}
    </Badge>
  );
}
