import { admit, type ClusterView, type Intent, type Role } from "@airfield/domain";
import { useQueryClient } from "@tanstack/react-query";
import { createContext, use } from "react";
import { inPortalWords } from "@/api/portal-words.ts";
import { useTRPC } from "@/api/trpc.ts";
import { useAccount } from "@/features/shell/account.ts";
import { clusterPath } from "@/features/shell/navigation.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { lifeSeen } from "./life.ts";

export const ClusterContext = createContext<ClusterView | undefined>(undefined);

export interface OpenCluster {
  cluster: ClusterView;
  ref: { org: string; name: string };
  path: string;
  /** Whether the viewer may change it. Nobody may once it is being deleted. */
  can(needed: Role): boolean;
  /** Why the API would refuse this in the cluster's present state, if it would. */
  refusal(intent: Intent): string | undefined;
  /** The words of `airfield cluster VERB` for this cluster. */
  command(verb: string, ...rest: string[]): string[];
  /** Shows the answer to a change at once, unless the live stream was quicker. */
  store(updated: ClusterView): void;
}

export function useCluster(): OpenCluster {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { org, can } = useOrganization();
  const suspension = useAccount()?.suspension ?? null;
  const cluster = use(ClusterContext);
  if (cluster === undefined) throw new Error("useCluster needs a cluster's page.");
  const ref = { org, name: cluster.name };
  return {
    cluster,
    ref,
    path: clusterPath(org, cluster.name),
    can: (needed) => can(needed) && cluster.status.phase !== "Deleting",
    refusal: (intent) => {
      const admission = admit(lifeSeen(cluster, org, suspension), intent);
      return admission.verdict === "refuse" ? inPortalWords(admission.message) : undefined;
    },
    command: (verb, ...rest) => ["cluster", verb, cluster.name, "--org", org, ...rest],
    store: (updated) =>
      queryClient.setQueryData(trpc.clusters.get.queryKey(ref), (held) =>
        held && held.generation >= updated.generation ? { ...held, labels: updated.labels } : updated,
      ),
  };
}
