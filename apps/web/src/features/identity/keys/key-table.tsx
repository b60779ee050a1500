"use client";

import type { ApiKeyView } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { LossDialog } from "../loss-dialog.tsx";
import { RoleBadge } from "../role-field.tsx";
import { TwoLines } from "../two-lines.tsx";

const soonMs = 7 * 86_400_000;

function expiry({ expiresAt }: ApiKeyView): ReactNode {
  if (expiresAt === null) return <span className="text-muted">Never</span>;
  const left = Date.parse(expiresAt) - Date.now();
  if (left <= 0) return <Badge tone="danger">Expired</Badge>;
  return (
    <span className={left < soonMs ? "text-warning" : "text-muted"}>
      <RelativeTime time={expiresAt} />
    </span>
  );
}

function RevokeDialog({ org, apiKey, onClose }: { org?: string; apiKey: ApiKeyView; onClose: () => void }): ReactNode {
  const client = useTRPCClient();
  const { id, name } = apiKey;
  const revoke = useMutation({
    mutationFn: (takeOver: string[]) =>
      org === undefined
        ? client.tokens.revoke.mutate({ id, takeOver })
        : client.apiKeys.revoke.mutate({ org, id, takeOver }),
    onSuccess: onClose,
  });
  return (
    <LossDialog
      danger
      title={`Revoke ${name}?`}
      description="Whatever uses it loses access at once, and what was made with it ends too."
      submitLabel="Revoke"
      onClose={onClose}
      preview={() =>
        org === undefined ? client.tokens.preview.query({ id }) : client.apiKeys.preview.query({ org, id })
      }
      onSubmit={revoke.mutate}
      busy={revoke.isPending}
      error={revoke.error}
      command={["apikey", "revoke", id, ...(org === undefined ? ["--personal"] : ["--org", org])]}
    />
  );
}

const organizationColumns: Column<ApiKeyView>[] = [
  { header: "Role", cell: ({ role }) => role && <RoleBadge role={role} /> },
  { header: "Created by", className: "wrap-anywhere text-muted", cell: ({ createdBy }) => createdBy },
];

/** Without `org`, personal tokens. */
export function KeyTable({ org, keys }: { org?: string; keys: ApiKeyView[] }): ReactNode {
  const [revoking, setRevoking] = useState<ApiKeyView>();
  const columns: Column<ApiKeyView>[] = [
    {
      header: "Name",
      cell: ({ name, start }) => <TwoLines first={name} second={<code className="text-xs">{start}…</code>} />,
    },
    ...(org === undefined ? [] : organizationColumns),
    {
      header: "Last used",
      className: "text-muted",
      cell: ({ lastUsedAt }) => (lastUsedAt === null ? "Never" : <RelativeTime time={lastUsedAt} />),
    },
    { header: "Expires", cell: expiry },
    {
      header: "Actions",
      className: "w-px pl-0 text-right",
      cell: (key) => (
        <Button size="sm" aria-label={`Revoke ${key.name}`} onClick={() => setRevoking(key)}>
          Revoke
        </Button>
      ),
    },
  ];
  return (
    <>
      <Table
        label={org === undefined ? "Personal tokens" : "API keys"}
        rows={keys}
        rowKey={({ id }) => id}
        columns={columns}
      />
      {revoking && <RevokeDialog org={org} apiKey={revoking} onClose={() => setRevoking(undefined)} />}
    </>
  );
}
