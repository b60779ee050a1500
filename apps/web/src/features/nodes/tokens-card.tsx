"use client";

import type { JoinTokenView } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge, type Tone } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { QueryState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime, useNow } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { TwoLines } from "@/features/identity/two-lines.tsx";

const states: Record<JoinTokenView["state"], [Tone, string]> = {
  active: ["success", "Active"],
  expired: ["neutral", "Expired"],
  revoking: ["warning", "Revoking"],
  revoked: ["neutral", "Revoked"],
};

function RevokeDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { ref } = useCluster();
  const revoke = useMutation(trpc.clusters.joinTokens.revoke.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      danger
      title={`Revoke token ${id}`}
      description="Its command stops working. Nodes that have already used it stay."
      submitLabel="Revoke"
      onSubmit={() => revoke.mutate({ ...ref, id })}
      onClose={onClose}
      busy={revoke.isPending}
      error={revoke.error}
      command={["cluster", "join-token", "revoke", ref.name, id, "--org", ref.org]}
    />
  );
}

export function TokensCard(): ReactNode {
  const trpc = useTRPC();
  const { ref } = useCluster();
  const now = useNow(1000);
  const query = useQuery(
    trpc.clusters.joinTokens.list.queryOptions(ref, {
      // Time alone ends that state.
      refetchInterval: (query) => (query.state.data?.items.some(({ state }) => state === "revoking") ? 2000 : false),
    }),
  );
  const [revoking, setRevoking] = useState<string>();
  // An expiry changes no row, so nothing announces it.
  const stateOf = ({ state, expiresAt }: JoinTokenView): JoinTokenView["state"] =>
    state === "active" && Date.parse(expiresAt) <= now ? "expired" : state;
  const columns: Column<JoinTokenView>[] = [
    {
      header: "Token",
      cell: ({ id, purpose }) => <TwoLines first={<code>{id}</code>} second={`To ${purpose} nodes`} />,
    },
    { header: "State", cell: (token) => <Badge tone={states[stateOf(token)][0]}>{states[stateOf(token)][1]}</Badge> },
    { header: "Made by", className: "text-muted", cell: ({ createdBy }) => createdBy },
    {
      header: "Expires",
      className: "text-muted",
      cell: ({ state, expiresAt }) => (state === "revoked" ? "–" : <RelativeTime time={expiresAt} />),
    },
    {
      header: "Actions",
      className: "text-right",
      cell: (token) =>
        stateOf(token) === "active" && (
          <Button size="sm" aria-label={`Revoke ${token.id}`} onClick={() => setRevoking(token.id)}>
            Revoke
          </Button>
        ),
    },
  ];
  if (query.data?.items.length === 0) return null;
  return (
    <Card flush title="Join tokens" description="Whoever holds an active one can add a machine to this cluster.">
      <QueryState query={query}>
        {({ items }) => <Table label="Join tokens" columns={columns} rows={items} rowKey={({ id }) => id} />}
      </QueryState>
      {revoking && <RevokeDialog id={revoking} onClose={() => setRevoking(undefined)} />}
    </Card>
  );
}
