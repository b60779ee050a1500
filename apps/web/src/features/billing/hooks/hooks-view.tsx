"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus, Webhook } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { CreateHookDialog } from "./dialogs.tsx";
import { HookCard } from "./hook-card.tsx";
import { type HookScope, hookRefreshMs, organizationScope, platformScope } from "./hook-scope.ts";

function HooksView({ scope, ...header }: { scope: HookScope; title: string; description: string }): ReactNode {
  const hooks = useQuery({ queryKey: scope.key, queryFn: () => scope.list({}), refetchInterval: hookRefreshMs });
  const [creating, setCreating] = useState(false);
  const empty = (
    <Card flush footer={<CliHint command={scope.command("create", "--url", "https://billing.example.test/hooks")} />}>
      <EmptyState icon={Webhook} title="No hooks yet">
        A hook gets every event, signed by the Standard Webhooks specification, and is retried for three days.
      </EmptyState>
    </Card>
  );
  const add = (
    <Button variant="primary" onClick={() => setCreating(true)}>
      <Plus /> Add hook
    </Button>
  );
  return (
    <>
      <PageHeader {...header} actions={hooks.data && add} />
      <QueryState query={hooks}>
        {({ items }) =>
          items.length === 0 ? empty : items.map((hook) => <HookCard key={hook.id} scope={scope} hook={hook} />)
        }
      </QueryState>
      {creating && <CreateHookDialog scope={scope} onClose={() => setCreating(false)} />}
    </>
  );
}

export function OrganizationHooks(): ReactNode {
  const { org } = useOrganization();
  const description = `Send the lifecycle events and usage of ${org} to another system.`;
  return <HooksView scope={organizationScope(useTRPCClient(), org)} title="Billing hooks" description={description} />;
}

export function PlatformHooks(): ReactNode {
  const description = "These get the events and usage of every organisation, to its very last.";
  return <HooksView scope={platformScope(useTRPCClient())} title="Platform-wide hooks" description={description} />;
}
