"use client";

import { type OrphanState, type OrphanView, orphanKindTitles, orphanState } from "@airfield/domain";
import { keepPreviousData, useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Ghost } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge, type Tone } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Select } from "@/components/controls.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { counted, placeOf, toasts } from "@/features/console/parts.tsx";
import { ReleaseDialog, WriteOffDialog } from "./orphan-dialogs.tsx";

const looks: Record<OrphanState, { label: string; tone: Tone }> = {
  open: { label: "Open", tone: "warning" },
  retained: { label: "Retained", tone: "info" },
  reaped: { label: "Reaped", tone: "success" },
  writtenOff: { label: "Written off", tone: "neutral" },
};

function OrphanActions({ orphan }: { orphan: OrphanView }): ReactNode {
  const retry = useMutation(useTRPC().admin.orphans.retry.mutationOptions(toasts("The reaper tries again.")));
  const [dialog, setDialog] = useState<"writeOff" | "release">();
  const close = (): void => setDialog(undefined);
  return (
    <div className="flex gap-2">
      {orphan.state === "open" ? (
        <Button size="sm" busy={retry.isPending} onClick={() => retry.mutate({ id: orphan.id })}>
          Retry
        </Button>
      ) : (
        <Button size="sm" className="text-danger" onClick={() => setDialog("release")}>
          Release
        </Button>
      )}
      <Button size="sm" onClick={() => setDialog("writeOff")}>
        Write off
      </Button>
      {dialog === "writeOff" && <WriteOffDialog target={{ orphan }} onClose={close} />}
      {dialog === "release" && <ReleaseDialog orphan={orphan} onClose={close} />}
    </div>
  );
}

function OrphanRow({ orphan }: { orphan: OrphanView }): ReactNode {
  const { kind, name, state, org, clusterName, waitingFor, attempts, closedAt, closingNote } = orphan;
  const owner = clusterName === null ? "Found by a scan" : `From ${org === null ? "" : `${org}/`}${clusterName}`;
  return (
    <li
      aria-label={`${orphanKindTitles[kind]} ${name}`}
      className="flex flex-wrap items-center gap-x-6 gap-y-3 px-4 py-3"
    >
      <div className="wrap-anywhere min-w-0 flex-1 basis-72 space-y-1">
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="font-medium">{orphanKindTitles[kind]}</span>
          <code className="text-xs">{name}</code>
          <Badge dot tone={looks[state].tone}>
            {looks[state].label}
          </Badge>
          {orphan.holdsKey && <Badge>With its sealed key</Badge>}
        </p>
        {waitingFor && (
          <p>
            {waitingFor} {attempts > 0 && <span className="text-muted">({counted(attempts, "attempt")})</span>}
          </p>
        )}
        {closingNote && <p>{closingNote}</p>}
        <p className="text-[13px] text-muted">
          {owner} · {placeOf(orphan)} · <RelativeTime time={orphan.createdAt} /> by {orphan.createdBy}: {orphan.reason}
        </p>
      </div>
      {closedAt ? (
        <span className="text-[13px] text-muted">
          <RelativeTime time={closedAt} />
        </span>
      ) : (
        <OrphanActions orphan={orphan} />
      )}
    </li>
  );
}

export function OrphansView(): ReactNode {
  const [state, setState] = useState<OrphanState | "all">("open");
  const orphans = useInfiniteQuery(
    useTRPC().admin.orphans.list.infiniteQueryOptions(
      { state, limit: 50 },
      { ...paging, placeholderData: keepPreviousData },
    ),
  );
  const none = (
    <EmptyState
      icon={Ghost}
      title={state === "all" ? "There are no orphans" : `No orphan is ${looks[state].label.toLowerCase()}`}
      action={state !== "all" && <Button onClick={() => setState("all")}>Show every record</Button>}
    >
      Whatever a deleted cluster leaves behind is put on record here.
    </EmptyState>
  );
  const flags = state === "open" ? [] : [state === "retained" ? "--retained" : "--all"];
  return (
    <>
      <PageHeader
        title="Orphans"
        description="The reaper removes each open one as soon as it can be reached. It never touches retained data."
        actions={
          <Select
            aria-label="State"
            value={state}
            onChange={(event) => setState(orphanState.safeParse(event.target.value).data ?? "all")}
          >
            {orphanState.options.map((option) => (
              <option key={option} value={option}>
                {looks[option].label}
              </option>
            ))}
            <option value="all">Every record</option>
          </Select>
        }
      />
      <Card flush footer={<CliHint command={["admin", "orphan", "list", ...flags]} />}>
        <PagedList query={orphans} empty={none}>
          {(items) => (
            <ul aria-label="Orphans" className="divide-y">
              {items.map((orphan) => (
                <OrphanRow key={orphan.id} orphan={orphan} />
              ))}
            </ul>
          )}
        </PagedList>
      </Card>
    </>
  );
}
