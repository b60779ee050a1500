"use client";

import type { SetStatus } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Package, Plus, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { describeError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { Editor } from "@/features/settings/editor.tsx";
import { BundleDialog } from "./bundle-dialog.tsx";
import { ChoiceEditor } from "./choice-editor.tsx";
import { askAgainIn } from "./follow-health.ts";
import { bundleOfSet } from "./object-results.tsx";
import { bundlePath } from "./paths.ts";
import { coreDnsSettings, konnectivitySettings, kubeProxySettings, registrySettings } from "./settings.ts";
import { type Standing, StandingsTable } from "./standings-table.tsx";

const titles: Record<string, string> = { join: "Join settings", coredns: "CoreDNS", konnectivity: "Konnectivity" };

function standingOf(ref: { org: string; name: string }, { name, ...status }: SetStatus): Standing {
  const title = titles[name] ?? name.replace(/^bundle\//, "Bundle ").replace(/^catalogue\//, "Catalogue entry ");
  const bundle = bundleOfSet(name);
  const link = bundle === undefined ? undefined : { href: bundlePath(ref.org, bundle), label: "Open the bundle" };
  return { ...status, cluster: ref.name, set: name, title, label: title, link };
}

function SetsCard(): ReactNode {
  const trpc = useTRPC();
  const { ref, can, refusal, command } = useCluster();
  const stopped = refusal("connect");
  const [adding, setAdding] = useState(false);
  const sets = useQuery(
    trpc.clusters.sets.queryOptions(
      { ...ref, follow: true },
      { refetchInterval: ({ state }) => askAgainIn(state.data?.items) },
    ),
  );
  const sync = useMutation(
    trpc.clusters.sync.mutationOptions({
      onSuccess: () => toast.success("Checking every object now."),
      onError: (error) => toast.error(describeError(error)),
    }),
  );
  const actions = can("member") && (
    <>
      <Button size="sm" refusal={stopped} busy={sync.isPending} onClick={() => sync.mutate(ref)}>
        <RefreshCw /> Check now
      </Button>
      <Button size="sm" variant="primary" onClick={() => setAdding(true)}>
        <Plus /> Add a bundle
      </Button>
    </>
  );
  return (
    <Card
      flush
      title="Kept in this cluster"
      description={
        stopped
          ? "As last seen. Nothing is applied or repaired until the cluster runs again."
          : "Airfield repairs these when they drift, and removes only what it made."
      }
      actions={actions}
      footer={<CliHint command={command("addons")} />}
    >
      <QueryState query={sets}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={Package} title="Add-ons are applied once the cluster is ready" />
          ) : (
            <StandingsTable label="Sets" header="Set" rows={items.map((set) => standingOf(ref, set))} />
          )
        }
      </QueryState>
      {adding && <BundleDialog cluster={ref.name} onClose={() => setAdding(false)} />}
    </Card>
  );
}

export function AddonsView(): ReactNode {
  return (
    <>
      <SetsCard />
      <ChoiceEditor />
      <Editor title="CoreDNS" description="Resolves the names of Services for pods." settings={coreDnsSettings} />
      <Editor title="kube-proxy" description="Routes Service addresses on each node." settings={kubeProxySettings} />
      <Editor
        title="Konnectivity"
        description="A tunnel to nodes that the API server cannot dial. It needs a server that your operator runs."
        settings={konnectivitySettings}
      />
      <Editor title="Images" description="Pull the add-ons from a mirror of upstream." settings={registrySettings} />
    </>
  );
}
