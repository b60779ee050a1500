"use client";

import type { CatalogueEntryView } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { Library, Plus } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { Message } from "@/features/apply/standing.tsx";
import { EntryDialog } from "./entry-dialog.tsx";
import { EntryBadge, entryPath, policyTitles } from "./entry-parts.tsx";

const columns: Column<CatalogueEntryView>[] = [
  {
    header: "Entry",
    className: "w-full",
    cell: ({ name, title, description, cni }) => (
      <>
        <div className="flex flex-wrap items-center gap-x-2">
          <Link href={entryPath(name)} className="wrap-anywhere font-medium after:absolute after:inset-0">
            {title}
          </Link>
          {cni && <Badge>CNI</Badge>}
        </div>
        <Message text={description} />
      </>
    ),
  },
  { header: "Version", className: "whitespace-nowrap", cell: ({ version }) => version ?? "Manifests" },
  { header: "Policy", cell: ({ policy }) => policyTitles[policy] },
  { header: "Clusters", className: "tabular-nums", cell: ({ clusters }) => clusters },
  { header: "State", cell: (entry) => <EntryBadge entry={entry} /> },
];

export function CatalogueView(): ReactNode {
  const router = useRouter();
  const entries = useQuery(useTRPC().admin.catalogue.list.queryOptions());
  const [adding, setAdding] = useState(false);
  return (
    <>
      <PageHeader
        title="Catalogue"
        description="The CNIs and other software that clusters can choose. You keep them, and the platform applies them."
        actions={
          <Button variant="primary" onClick={() => setAdding(true)}>
            <Plus /> Add entry
          </Button>
        }
      />
      <Card flush footer={<CliHint command={["admin", "catalogue", "list"]} />}>
        <QueryState query={entries}>
          {({ items }) =>
            items.length === 0 ? (
              <EmptyState icon={Library} title="The catalogue is empty">
                Every customer has to bring a CNI of their own.
              </EmptyState>
            ) : (
              <Table label="Entries" rows={items} rowKey={({ name }) => name} columns={columns} />
            )
          }
        </QueryState>
      </Card>
      {adding && <EntryDialog onSaved={({ name }) => router.push(entryPath(name))} onClose={() => setAdding(false)} />}
    </>
  );
}
