"use client";

import { type BundleView, bundleSetName } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Package, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { BundleDialog, selectorText } from "./bundle-dialog.tsx";
import { StandingsTable } from "./standings-table.tsx";

function DeleteBundle({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const { org } = useOrganization();
  const remove = useMutation(
    useTRPC().bundles.delete.mutationOptions({
      onSuccess: () => {
        toast.success(`Removing bundle ${name}.`);
        onClose();
      },
    }),
  );
  return (
    <ConfirmDialog
      title={`Delete bundle ${name}`}
      description="The objects that it made are deleted from every cluster. A namespace or CRD that holds others stays."
      expected={name}
      submitLabel="Delete bundle"
      onSubmit={() => remove.mutate({ org, name })}
      onClose={onClose}
      busy={remove.isPending}
      error={remove.error}
      command={["bundle", "delete", name, "--org", org]}
    />
  );
}

function BundleCard({ bundle }: { bundle: BundleView }): ReactNode {
  const { can } = useOrganization();
  const [dialog, setDialog] = useState<"change" | "delete">();
  const { name, selector, objects, author, deleting } = bundle;
  const rows = bundle.clusters.map((standing) => {
    return { ...standing, set: bundleSetName(name), title: `Bundle ${name}`, label: standing.cluster };
  });
  const actions = can("member") && (
    <>
      {!deleting && (
        <Button size="sm" aria-label={`Change ${name}`} onClick={() => setDialog("change")}>
          Change
        </Button>
      )}
      {!(deleting && author.authorized) && (
        <Button size="sm" aria-label={`Delete ${name}`} onClick={() => setDialog("delete")}>
          Delete
        </Button>
      )}
    </>
  );
  const nowhere = selector ? "No cluster has these labels now." : "Its cluster is gone. Change it to attach another.";
  return (
    <Card
      flush
      title={
        <span className="wrap-anywhere flex flex-wrap items-center gap-2">
          {name} {deleting && <Badge tone="warning">Deleting</Badge>}
          {selector && <code className="font-normal text-muted text-xs">{selectorText(selector)}</code>}
        </span>
      }
      description={
        <span className="wrap-anywhere">
          {objects} {objects === 1 ? "object" : "objects"} · revision {bundle.revision} by {author.name},{" "}
          <RelativeTime time={bundle.updatedAt} />
        </span>
      }
      actions={actions}
    >
      {rows.length > 0 && <StandingsTable label={`Clusters of ${name}`} header="Cluster" rows={rows} />}
      {rows.length === 0 && <p className="px-4 py-3 text-muted">{deleting ? "Its objects are gone." : nowhere}</p>}
      {dialog === "change" && <BundleDialog bundle={bundle} onClose={() => setDialog(undefined)} />}
      {dialog === "delete" && <DeleteBundle name={name} onClose={() => setDialog(undefined)} />}
    </Card>
  );
}

export function BundlesView(): ReactNode {
  const { org, can } = useOrganization();
  const [adding, setAdding] = useState(false);
  const bundles = useQuery(useTRPC().bundles.list.queryOptions({ org }));
  const add = can("member") && (
    <Button variant="primary" onClick={() => setAdding(true)}>
      <Plus /> Add a bundle
    </Button>
  );
  const empty = (
    <Card>
      <EmptyState icon={Package} title="No bundles yet">
        Start with a CNI: nodes need one to become ready.
      </EmptyState>
    </Card>
  );
  return (
    <>
      <PageHeader
        title="Bundles"
        description="Your own manifests, kept in one cluster or by label in many."
        actions={add}
      />
      <QueryState query={bundles}>
        {({ items }) =>
          items.length === 0 ? empty : items.map((bundle) => <BundleCard key={bundle.id} bundle={bundle} />)
        }
      </QueryState>
      {adding && <BundleDialog onClose={() => setAdding(false)} />}
    </>
  );
}
