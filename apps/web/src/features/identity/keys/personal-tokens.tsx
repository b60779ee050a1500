"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { useHydrated } from "@/components/use-hydrated.ts";
import { CreateKeyDialog } from "./create-key.tsx";
import { KeyTable } from "./key-table.tsx";

export function PersonalTokens(): ReactNode {
  const tokens = useInfiniteQuery(useTRPC().tokens.list.infiniteQueryOptions({}, paging));
  // `airfield login` sends people here with ?new-token.
  const [creating, setCreating] = useState(useSearchParams().has("new-token"));
  const hydrated = useHydrated();
  return (
    <Card
      flush
      title="Personal tokens"
      description="They sign the CLI in as you."
      actions={
        <Button size="sm" onClick={() => setCreating(true)}>
          Create token
        </Button>
      }
    >
      <PagedList query={tokens} empty={<p className="p-4 text-muted">You have none.</p>}>
        {(items) => <KeyTable keys={items} />}
      </PagedList>
      {creating && hydrated && <CreateKeyDialog onClose={() => setCreating(false)} />}
    </Card>
  );
}
