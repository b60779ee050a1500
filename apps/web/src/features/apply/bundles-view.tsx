"use client";

import type { BundleView } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { Package, Plus } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { LongTable } from "@/components/long-table.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import type { Column } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { counted } from "@/features/console/parts.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { BundleDialog } from "./bundle-dialog.tsx";
import { contentTitle, selectorText } from "./bundle-words.ts";
import { bundlePath } from "./paths.ts";
import { BundleStateBadge, HealthBadge } from "./standing.tsx";

function columnsFor(org: string): Column<BundleView>[] {
  return [
    {
      header: "Bundle",
      cell: (bundle) => (
        <>
          <Link
            href={bundlePath(org, bundle.name)}
            prefetch={false}
            className="wrap-anywhere font-medium after:absolute after:inset-0"
          >
            {bundle.name}
          </Link>
          <p className="wrap-anywhere text-muted text-xs">
            {contentTitle(bundle)} · {counted(bundle.objects, "object")}
          </p>
        </>
      ),
    },
    { header: "State", cell: (bundle) => <BundleStateBadge bundle={bundle} /> },
    { header: "Health", cell: ({ clusters, health }) => clusters.length > 0 && <HealthBadge health={health} /> },
    {
      header: "Applies to",
      cell: ({ cluster, selector, clusters }) =>
        selector ? (
          <>
            <code className="wrap-anywhere text-xs">{selectorText(selector)}</code>
            <p className="text-muted text-xs">{counted(clusters.length, "cluster")}</p>
          </>
        ) : (
          <span className="wrap-anywhere">{cluster}</span>
        ),
    },
    { header: "Changed", className: "text-muted text-xs", cell: ({ updatedAt }) => <RelativeTime time={updatedAt} /> },
  ];
}

export function BundlesView(): ReactNode {
  const { org, can } = useOrganization();
  const router = useRouter();
  const [adding, setAdding] = useState(false);
  const bundles = useQuery(useTRPC().bundles.list.queryOptions({ org }));
  const add = can("member") && (
    <Button variant="primary" onClick={() => setAdding(true)}>
      <Plus /> Add a bundle
    </Button>
  );
  return (
    <>
      <PageHeader
        title="Bundles"
        description="Your own manifests and Helm charts, kept in one cluster or by label in many."
        actions={add}
      />
      <Card flush footer={<CliHint command={["bundle", "list", "--org", org]} />}>
        <QueryState query={bundles}>
          {({ items }) =>
            items.length === 0 ? (
              <EmptyState icon={Package} title="No bundles yet">
                A bundle installs your software, repairs it when it drifts, and shows each change before making it.
              </EmptyState>
            ) : (
              <LongTable label="Bundles" columns={columnsFor(org)} rows={items} rowKey={({ id }) => id} />
            )
          }
        </QueryState>
      </Card>
      {adding && (
        <BundleDialog onSaved={({ name }) => router.push(bundlePath(org, name))} onClose={() => setAdding(false)} />
      )}
    </>
  );
}
