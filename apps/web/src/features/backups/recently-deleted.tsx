"use client";

import type { BackupView } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Notice } from "@/components/notice.tsx";
import { RelativeTime, useNow } from "@/components/time.tsx";
import { useSuspensionRefusal } from "@/features/shell/account.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { RestoreAsNewDialog } from "./backup-dialogs.tsx";

const shownMs = 3600_000;

function Deleted({ backup, onRestore }: { backup: BackupView; onRestore: () => void }): ReactNode {
  const { org, can } = useOrganization();
  const suspended = useSuspensionRefusal();
  const { id, clusterName, clusterDeletedAt, expiresAt } = backup;
  const namesakes = useQuery(useTRPC().clusters.list.queryOptions({ org, search: clusterName })).data?.items;
  const isBack = namesakes?.some(({ status }) => status.transfer?.backupId === id) ?? true;
  if (isBack || clusterDeletedAt === null || expiresAt === null) return null;
  const title = (
    <>
      {clusterName} was deleted <RelativeTime time={clusterDeletedAt} />
    </>
  );
  const restore = can("member") && (
    <Button size="sm" refusal={suspended} aria-label={`Restore ${clusterName}`} onClick={onRestore}>
      Restore
    </Button>
  );
  return (
    <Notice tone="neutral" title={title} actions={restore}>
      <p>
        Its final backup is under Backups, and expires <RelativeTime time={expiresAt} />.
      </p>
    </Notice>
  );
}

/** The way back from a deletion, on the page that a deletion leads to. */
export function RecentlyDeleted(): ReactNode {
  const { org } = useOrganization();
  const now = useNow(60_000);
  const [chosen, setChosen] = useState<BackupView>();
  const filter = { org, kind: "deletion", ofDeletedClusters: true, limit: 3 } as const;
  const recent = useQuery(useTRPC().backups.list.queryOptions(filter)).data?.items.filter(
    ({ state, clusterDeletedAt }) => state === "completed" && now - Date.parse(clusterDeletedAt ?? "") < shownMs,
  );
  return (
    <>
      {recent?.map((backup) => (
        <Deleted key={backup.id} backup={backup} onRestore={() => setChosen(backup)} />
      ))}
      {chosen && <RestoreAsNewDialog backup={chosen} onClose={() => setChosen(undefined)} />}
    </>
  );
}
