"use client";

import type { DatastoreView } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Notice } from "@/components/notice.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { QueryState } from "@/components/states.tsx";
import { AddDatastoreDialog } from "./connection-dialogs.tsx";
import { DatastoreTable } from "./datastore-table.tsx";

export function DatastoreNotices({ datastores }: { datastores: DatastoreView[] }): ReactNode {
  const troubled = datastores.filter(({ problem, state }) => problem !== null && state !== "lost");
  const closed = datastores.length > 0 && datastores.every(({ closedBecause }) => closedBecause !== null);
  return (
    <>
      {troubled.map(({ id, problem }) => (
        <Notice key={id} tone="danger" title={problem} />
      ))}
      {closed && (
        <Notice tone="warning" title="No datastore takes new clusters">
          They are accepted, and wait until one does.
        </Notice>
      )}
    </>
  );
}

export function DatastoresView(): ReactNode {
  const datastores = useQuery(useTRPC().admin.datastores.list.queryOptions());
  const [adding, setAdding] = useState(false);
  return (
    <>
      <PageHeader
        title="Datastores"
        description="The etcd stores that hold clusters' data. A new cluster goes to the healthy one with the fewest tenants."
        actions={
          <Button variant="primary" onClick={() => setAdding(true)}>
            <Plus /> Add datastore
          </Button>
        }
      />
      <DatastoreNotices datastores={datastores.data?.items ?? []} />
      <Card flush footer={<CliHint command={["admin", "datastore", "list"]} />}>
        <QueryState query={datastores}>{({ items }) => <DatastoreTable datastores={items} />}</QueryState>
      </Card>
      {adding && <AddDatastoreDialog onClose={() => setAdding(false)} />}
    </>
  );
}
