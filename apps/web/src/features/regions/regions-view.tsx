"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { QueryState } from "@/components/states.tsx";
import { AddRegionDialog } from "./connection-dialogs.tsx";
import { RegionNotices, RegionTable } from "./region-table.tsx";

export function RegionsView(): ReactNode {
  const regions = useQuery(useTRPC().admin.regions.list.queryOptions());
  const [adding, setAdding] = useState(false);
  return (
    <>
      <PageHeader
        title="Regions"
        description="Where control planes run. A cluster that names no region goes to the healthy one with most room."
        actions={
          <Button variant="primary" onClick={() => setAdding(true)}>
            <Plus /> Add region
          </Button>
        }
      />
      {regions.data && <RegionNotices regions={regions.data.items} />}
      <Card flush footer={<CliHint command={["admin", "region", "list"]} />}>
        <QueryState query={regions}>{({ items }) => <RegionTable regions={items} />}</QueryState>
      </Card>
      {adding && <AddRegionDialog onClose={() => setAdding(false)} />}
    </>
  );
}
