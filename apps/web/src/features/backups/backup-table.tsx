"use client";

import { type BackupState, type BackupView, backupKindTitles, formatBytes } from "@airfield/domain";
import { Ellipsis } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { Badge, type Tone } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Menu, MenuItem } from "@/components/menu.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useSuspensionRefusal } from "@/features/shell/account.ts";
import { clusterPath } from "@/features/shell/navigation.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { DeleteBackupDialog, RestoreAsNewDialog, RestoreDialog } from "./backup-dialogs.tsx";

const states: Record<BackupState, [string, Tone]> = {
  pending: ["Waiting", "info"],
  running: ["Running", "info"],
  completed: ["Complete", "success"],
  failed: ["Failed", "danger"],
};

function State({ state, message, expiresAt }: BackupView): ReactNode {
  const [title, tone] = states[state];
  return (
    <>
      <Badge dot pulse={tone === "info"} tone={tone}>
        {title}
      </Badge>
      {message && <p className="wrap-anywhere mt-1 max-w-xs text-muted text-xs">{message}</p>}
      {expiresAt && (
        <p className="mt-1 text-muted text-xs">
          Expires <RelativeTime time={expiresAt} />
        </p>
      )}
    </>
  );
}

function Owner({ clusterName, clusterDeletedAt }: BackupView): ReactNode {
  const { org } = useOrganization();
  if (clusterDeletedAt === null) {
    return (
      <Link href={`${clusterPath(org, clusterName)}/backups`} className="wrap-anywhere font-medium hover:underline">
        {clusterName}
      </Link>
    );
  }
  return (
    <>
      <span className="wrap-anywhere">{clusterName}</span> <Badge tone="warning">Deleted</Badge>
    </>
  );
}

function Actions({ backup }: { backup: BackupView }): ReactNode {
  const { can } = useOrganization();
  const [dialog, setDialog] = useState<"restore" | "copy" | "delete">();
  const props = { backup, onClose: () => setDialog(undefined) };
  const suspended = useSuspensionRefusal();
  const restorable = backup.state === "completed" && !suspended;
  if (!can(restorable ? "member" : "admin")) return null;
  const trigger = (
    <Button variant="ghost" size="icon" aria-label={`Actions for backup ${backup.id}`}>
      <Ellipsis />
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        {restorable && backup.clusterDeletedAt === null && (
          <MenuItem onSelect={() => setDialog("restore")}>Restore in place</MenuItem>
        )}
        {restorable && <MenuItem onSelect={() => setDialog("copy")}>Restore as a new cluster</MenuItem>}
        {can("admin") && (
          <MenuItem danger onSelect={() => setDialog("delete")}>
            Delete backup
          </MenuItem>
        )}
      </Menu>
      {dialog === "restore" && <RestoreDialog {...props} />}
      {dialog === "copy" && <RestoreAsNewDialog {...props} />}
      {dialog === "delete" && <DeleteBackupDialog {...props} />}
    </>
  );
}

const ownerColumn: Column<BackupView> = { header: "Cluster", cell: (backup) => <Owner {...backup} /> };

const columns: Column<BackupView>[] = [
  {
    header: "Taken",
    cell: ({ id, createdAt }) => (
      <>
        <RelativeTime time={createdAt} />
        <code className="block text-muted text-xs">{id}</code>
      </>
    ),
  },
  { header: "State", cell: (backup) => <State {...backup} /> },
  { header: "Kind", cell: ({ kind }) => backupKindTitles[kind] },
  { header: "Version", cell: ({ version }) => version },
  { header: "Objects", className: "text-right tabular-nums", cell: ({ objects }) => objects },
  {
    header: "Size",
    className: "whitespace-nowrap text-right tabular-nums",
    cell: ({ fileBytes }) => fileBytes !== null && formatBytes(fileBytes),
  },
  { header: "Actions", className: "text-right", cell: (backup) => <Actions backup={backup} /> },
];

export function BackupTable({ backups, showCluster }: { backups: BackupView[]; showCluster?: boolean }): ReactNode {
  const shown = showCluster ? [ownerColumn, ...columns] : columns;
  return <Table label="Backups" rows={backups} rowKey={({ id }) => id} columns={shown} />;
}
