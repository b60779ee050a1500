"use client";

import { dailyBackupTime, nextBackupTime } from "@airfield/domain";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Archive } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { RelativeTime, useNow } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { toasts } from "@/features/console/parts.tsx";
import { backupSettings } from "@/features/settings/catalogue.ts";
import { Editor } from "@/features/settings/editor.tsx";
import { BackupQuotaCard, useQuotaRefusal } from "./backup-quota-card.tsx";
import { BackupTable } from "./backup-table.tsx";
import { TransferProgress } from "./transfer-progress.tsx";

function NextBackup(): ReactNode {
  const { id, spec } = useCluster().cluster;
  const { backups, timeZone } = spec;
  const now = useNow(30_000);
  if (backups.schedule === null && backups.daily) {
    const { hour, minute } = dailyBackupTime(id);
    const time = [hour, minute].map((part) => String(part).padStart(2, "0")).join(":");
    return `Taken daily at ${time} UTC, and only once while it sleeps.`;
  }
  const next = backups.schedule && nextBackupTime(backups.schedule, timeZone, new Date(now));
  if (!next) return "None is scheduled.";
  return (
    <>
      The next is due <RelativeTime time={next.toISOString()} />.
    </>
  );
}

export function ClusterBackupsView(): ReactNode {
  const trpc = useTRPC();
  const { cluster, ref, can, refusal } = useCluster();
  const { org, name } = ref;
  const backups = useInfiniteQuery(trpc.backups.list.infiniteQueryOptions({ org, cluster: name, limit: 20 }, paging));
  const create = useMutation(trpc.backups.create.mutationOptions(toasts(`Backing up ${name}.`)));
  const overQuota = useQuotaRefusal(org);
  const none = (
    <EmptyState icon={Archive} title="No backups yet">
      A backup holds every object of the cluster at one moment, and the keys to its Secrets. Taking one interrupts
      nothing.
    </EmptyState>
  );
  return (
    <>
      <TransferProgress />
      {overQuota && <BackupQuotaCard org={org} />}
      <Card
        flush
        title="Backups"
        description={<NextBackup />}
        footer={<CliHint command={["backup", can("member") ? "create" : "list", name, "--org", org]} />}
        actions={
          can("member") && (
            <Button
              size="sm"
              variant="primary"
              refusal={refusal("backup") ?? overQuota}
              busy={create.isPending}
              onClick={() => create.mutate(ref)}
            >
              Back up now
            </Button>
          )
        }
      >
        <PagedList query={backups} empty={none}>
          {(items) => <BackupTable backups={items} />}
        </PagedList>
      </Card>
      <Editor
        title="Schedule"
        description={`Times are in the cluster's time zone (${cluster.spec.timeZone}).`}
        settings={backupSettings}
      />
      {!overQuota && <BackupQuotaCard org={org} />}
    </>
  );
}
