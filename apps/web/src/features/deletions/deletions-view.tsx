"use client";

import type { DeletionView } from "@airfield/domain";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { CircleCheck, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { counted, DatastoreLink, toasts } from "@/features/console/parts.tsx";
import { AttemptsDialog, OrphanAllDialog, OrphanDialog } from "./deletion-dialogs.tsx";

type Datastore = NonNullable<DeletionView["datastore"]>;

function StateBadge({ stuckSince, cause }: DeletionView): ReactNode {
  if (stuckSince)
    return (
      <Badge dot tone="danger">
        Stuck
      </Badge>
    );
  return cause ? (
    <Badge dot tone="warning">
      Waiting
    </Badge>
  ) : (
    <Badge pulse tone="info">
      Running
    </Badge>
  );
}

function DeletionRow({ deletion }: { deletion: DeletionView }): ReactNode {
  const { id, name, org, step, cause, attempts, nextAttemptAt, orphansAt } = deletion;
  const retry = useMutation(useTRPC().admin.deletions.retry.mutationOptions(toasts(`Trying ${name} again.`)));
  const [dialog, setDialog] = useState<"orphan" | "attempts">();
  const close = (): void => setDialog(undefined);
  return (
    <li aria-label={`${org}/${name}`} className="flex flex-wrap items-center gap-x-6 gap-y-3 px-4 py-3">
      <div className="wrap-anywhere min-w-0 flex-1 basis-72 space-y-1">
        <p className="flex flex-wrap items-center gap-2">
          <span>
            <span className="text-muted">{org}/</span>
            <span className="font-medium">{name}</span>
          </span>
          <StateBadge {...deletion} />
        </p>
        <p>
          <span className="font-medium">{cause ? `${step}:` : step}</span> {cause}
        </p>
        <p className="text-[13px] text-muted">
          In {deletion.region.name} · Requested <RelativeTime time={deletion.requestedAt} />
          {attempts > 0 && (
            <>
              {" · "}
              <button
                type="button"
                className="underline underline-offset-4 hover:text-ink"
                onClick={() => setDialog("attempts")}
              >
                {counted(attempts, "attempt")}
              </button>
            </>
          )}
          {cause && nextAttemptAt && (
            <>
              {" "}
              · next try <RelativeTime time={nextAttemptAt} />
            </>
          )}
          {orphansAt && (
            <>
              {" "}
              · orphaned by policy <RelativeTime time={orphansAt} />
            </>
          )}
        </p>
      </div>
      <div className="flex gap-2">
        <Button size="sm" busy={retry.isPending} onClick={() => retry.mutate({ id })}>
          {!retry.isPending && <RotateCw />} Retry now
        </Button>
        <Button size="sm" className="text-danger" onClick={() => setDialog("orphan")}>
          Force-orphan
        </Button>
      </div>
      {dialog === "orphan" && <OrphanDialog deletion={deletion} onClose={close} />}
      {dialog === "attempts" && <AttemptsDialog deletion={deletion} onClose={close} />}
    </li>
  );
}

function WholeDatastore({ datastore }: { datastore: Datastore }): ReactNode {
  const retry = useMutation(
    useTRPC().admin.deletions.retryAll.mutationOptions(toasts(`Trying every deletion on ${datastore.name} again.`)),
  );
  const [orphaning, setOrphaning] = useState(false);
  return (
    <div className="flex gap-1">
      <Button
        size="sm"
        variant="ghost"
        busy={retry.isPending}
        onClick={() => retry.mutate({ datastore: datastore.id })}
      >
        Retry all
      </Button>
      <Button size="sm" variant="ghost" onClick={() => setOrphaning(true)}>
        Force-orphan all
      </Button>
      {orphaning && <OrphanAllDialog place={{ kind: "datastore", ...datastore }} onClose={() => setOrphaning(false)} />}
    </div>
  );
}

function DatastoreGroup({ deletions }: { deletions: DeletionView[] }): ReactNode {
  const datastore = deletions[0]?.datastore;
  return (
    <div className="not-first:border-t">
      <div className="flex min-h-11 flex-wrap items-center justify-between gap-x-4 border-b bg-canvas px-4 py-2">
        <h2 className="wrap-anywhere font-medium text-[13px]">
          {datastore ? (
            <>
              On datastore <DatastoreLink datastore={datastore} />
            </>
          ) : (
            "On no datastore"
          )}
        </h2>
        {datastore && <WholeDatastore datastore={datastore} />}
      </div>
      <ul className="divide-y">
        {deletions.map((deletion) => (
          <DeletionRow key={deletion.id} deletion={deletion} />
        ))}
      </ul>
    </div>
  );
}

export function DeletionsView(): ReactNode {
  const deletions = useInfiniteQuery(useTRPC().admin.deletions.list.infiniteQueryOptions({ limit: 50 }, paging));
  const none = (
    <EmptyState icon={CircleCheck} title="No deletion is under way">
      A cluster appears here from the moment its deletion is asked for, until it is gone.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="Deletions"
        description="Each one is retried until it ends. Force-orphan ends it now, and puts what is left on record."
      />
      <Card flush footer={<CliHint command={["admin", "deletion", "list"]} />}>
        <PagedList query={deletions} empty={none}>
          {(items) =>
            [...Map.groupBy(items, ({ datastore }) => datastore?.id ?? "")].map(([id, group]) => (
              <DatastoreGroup key={id} deletions={group} />
            ))
          }
        </PagedList>
      </Card>
    </>
  );
}
