"use client";

import type { MasterKeysView } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge, type Tone } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { CodeBlock } from "@/components/code-block.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Notice } from "@/components/notice.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { QueryState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";

type Key = MasterKeysView["keys"][number];

const looks: Record<Key["state"], [Tone, string]> = {
  next: ["info", "Next"],
  current: ["success", "Current"],
  former: ["neutral", "Former"],
};

const columns: Column<Key>[] = [
  { header: "Key", cell: ({ label }) => <code className="text-xs">{label}</code> },
  {
    header: "State",
    cell: ({ state }) => (
      <Badge dot tone={looks[state][0]}>
        {looks[state][1]}
      </Badge>
    ),
  },
  {
    header: "In use since",
    cell: ({ activatedAt }) => (activatedAt ? <RelativeTime time={activatedAt} /> : "Not yet"),
  },
  { header: "Values sealed", cell: ({ values }) => values, className: "text-right tabular-nums" },
];

const archiveCommands = [
  "airfield platform backup airfield.archive",
  "airfield platform restore airfield.archive --master-key master.key",
].join("\n");

function RotateDialog({ onClose }: { onClose: () => void }): ReactNode {
  const rotate = useMutation(useTRPC().admin.masterKey.rotate.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title="Rotate the master key"
      description="Everything is sealed with a new key. Nothing restarts."
      submitLabel="Rotate"
      onSubmit={() => rotate.mutate()}
      onClose={onClose}
      busy={rotate.isPending}
      error={rotate.error}
      command={["admin", "master-key", "rotate", "--wait"]}
    >
      <Notice tone="warning" title="Copy the key file again afterwards">
        On a single machine, Airfield adds the new key to keys/master.key in its home. Elsewhere, add it to the workers'
        key file first. Older copies of the file will not open the database.
      </Notice>
    </FormDialog>
  );
}

export function MasterKeyView(): ReactNode {
  const [rotating, setRotating] = useState(false);
  // Resealing announces only its start and its end.
  const view = useQuery(
    useTRPC().admin.masterKey.get.queryOptions(undefined, {
      refetchInterval: ({ state }) => (state.data?.rotation ? 1000 : false),
    }),
  );
  return (
    <>
      <PageHeader
        title="Master key"
        description="It seals every private key and secret in Postgres. Only workers hold it."
        actions={
          <Button disabled={view.data?.rotation?.stage === "resealing"} onClick={() => setRotating(true)}>
            Rotate
          </Button>
        }
      />
      <QueryState query={view}>
        {({ rotation, keys, warnings }) => (
          <>
            {rotation && (
              <Notice tone="info" title="A rotation is under way">
                {rotation.message}
              </Notice>
            )}
            {warnings.map((warning) => (
              <Notice key={warning} tone="warning" title={warning} />
            ))}
            <Card
              flush
              title="Versions"
              description="Keep a former key for as long as you keep backups of the platform that were made under it."
              footer={<CliHint command={["admin", "master-key", "status"]} />}
            >
              <Table label="Versions" rows={keys} rowKey={({ label }) => label} columns={columns} />
            </Card>
          </>
        )}
      </QueryState>
      <Card
        title="Back up the platform"
        description="On a single machine, the first command writes an archive, and the second rebuilds Airfield from it in an empty home. The archive opens only with the master key, so keep a copy of that elsewhere."
      >
        <CodeBlock text={archiveCommands} label="the commands" />
      </Card>
      {rotating && <RotateDialog onClose={() => setRotating(false)} />}
    </>
  );
}
