"use client";

import type { AuditEntry } from "@airfield/domain";
import { type ReactNode, useState } from "react";
import { CodeBlock } from "@/components/code-block.tsx";
import { Details } from "@/components/details.tsx";
import { Dialog } from "@/components/dialog.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { formatTime, RelativeTime } from "@/components/time.tsx";

function actorName({ actor }: AuditEntry): string {
  return actor.kind === "apiKey" ? `${actor.name} (API key)` : actor.name;
}

function EntryDialog({ entry, onClose }: { entry: AuditEntry; onClose: () => void }): ReactNode {
  const facts: [string, string | null][] = [
    ["When", formatTime(entry.time)],
    ["Who", `${actorName(entry)} · ${entry.actor.id}`],
    ["Target", `${entry.target.name} · ${entry.target.id}`],
    ["Organisation", entry.organizationId && `${entry.organization} · ${entry.organizationId}`],
    ["From", entry.ip],
    ["Client", entry.userAgent],
    ["Request", entry.requestId],
  ];
  return (
    <Dialog wide title={entry.action} onClose={onClose}>
      <Details items={facts.filter(([, value]) => value !== null)} />
      {Object.keys(entry.details).length > 0 && (
        <CodeBlock text={JSON.stringify(entry.details, null, 2)} label="the details" />
      )}
    </Dialog>
  );
}

const organizationColumn: Column<AuditEntry> = {
  header: "Organisation",
  cell: ({ organization }) => organization ?? <span className="text-muted">Platform</span>,
};

export function AuditEntries({
  entries,
  showOrganization,
}: {
  entries: AuditEntry[];
  showOrganization: boolean;
}): ReactNode {
  const [opened, setOpened] = useState<AuditEntry>();
  const columns: Column<AuditEntry>[] = [
    {
      header: "Action",
      cell: (entry) => (
        <button
          type="button"
          className="text-left font-medium font-mono text-[13px] after:absolute after:inset-0 max-md:wrap-anywhere"
          onClick={() => setOpened(entry)}
        >
          {entry.action}
        </button>
      ),
    },
    ...(showOrganization ? [organizationColumn] : []),
    { header: "Target", className: "wrap-anywhere", cell: ({ target }) => target.name },
    { header: "Who", className: "wrap-anywhere", cell: actorName },
    { header: "From", className: "text-muted tabular-nums", cell: ({ ip }) => ip },
    { header: "When", className: "text-right text-muted", cell: ({ time }) => <RelativeTime time={time} /> },
  ];
  return (
    <>
      <Table label="Audit entries" rows={entries} rowKey={({ id }) => id} columns={columns} />
      {opened && <EntryDialog entry={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
