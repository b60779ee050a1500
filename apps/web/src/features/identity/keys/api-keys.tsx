"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { CreateKeyDialog } from "./create-key.tsx";
import { KeyTable } from "./key-table.tsx";

export function ApiKeys(): ReactNode {
  const { org, can } = useOrganization();
  const keys = useInfiniteQuery(useTRPC().apiKeys.list.infiniteQueryOptions({ org }, paging));
  const [creating, setCreating] = useState(false);
  const empty = (
    <EmptyState icon={KeyRound} title="No API keys yet">
      Give each script or pipeline a key of its own. For your own terminal, use a personal token from your account page.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="API keys"
        description="Keys let programs act in this organisation, each with a role of its own."
        actions={
          can("admin") && (
            <Button variant="primary" onClick={() => setCreating(true)}>
              <Plus /> Create key
            </Button>
          )
        }
      />
      <Card flush footer={<CliHint command={["apikey", "list", "--org", org]} />}>
        <PagedList query={keys} empty={empty}>
          {(items) => <KeyTable org={org} keys={items} />}
        </PagedList>
      </Card>
      {creating && <CreateKeyDialog org={org} onClose={() => setCreating(false)} />}
    </>
  );
}
