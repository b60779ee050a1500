"use client";

import type { DeliveryView } from "@airfield/domain";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { formatTime, RelativeTime } from "@/components/time.tsx";
import { counted } from "@/features/console/parts.tsx";
import { type HookScope, hookRefreshMs } from "./hook-scope.ts";

interface LogProps {
  scope: HookScope;
  id: string;
}

function State({ delivery: { state, attempts } }: { delivery: DeliveryView }): ReactNode {
  if (state === "delivered") return <Badge tone="success">Delivered</Badge>;
  if (state === "failed") return <Badge tone="danger">Given up</Badge>;
  return attempts[0]?.error ? <Badge tone="warning">Retrying</Badge> : <Badge>Queued</Badge>;
}

function AttemptsDialog({
  scope,
  id,
  delivery,
  onClose,
}: LogProps & { delivery: DeliveryView; onClose: () => void }): ReactNode {
  const { eventId, type, sequence, attempts, nextAttemptAt } = delivery;
  const replay = useMutation({ mutationFn: () => scope.replay({ id, eventId }), onSuccess: onClose });
  return (
    <FormDialog
      wide
      title={type}
      description={`Event ${eventId}, sequence ${sequence}.${nextAttemptAt ? ` Due again from ${formatTime(nextAttemptAt)}.` : ""}`}
      submitLabel="Send again"
      onClose={onClose}
      onSubmit={() => replay.mutate()}
      busy={replay.isPending}
      error={replay.error}
      command={scope.command("replay", id, eventId)}
    >
      <ol aria-label="Attempts" className="divide-y rounded-lg border text-[13px]">
        {attempts.length === 0 && <li className="p-3 text-muted">It has not been tried yet.</li>}
        {attempts.map(({ startedAt, durationMs, status, error, response }) => (
          <li key={startedAt} className="wrap-anywhere space-y-1 p-3">
            <p className={error ? "text-danger" : "text-success"}>{error ?? `The receiver answered ${status}.`}</p>
            <p className="text-muted text-xs">
              {formatTime(startedAt)} · {durationMs} ms
            </p>
            {response && <pre className="whitespace-pre-wrap rounded bg-subtle p-2 text-xs">{response}</pre>}
          </li>
        ))}
      </ol>
    </FormDialog>
  );
}

export function DeliveryLog({ scope, id }: LogProps): ReactNode {
  const log = useInfiniteQuery({
    ...paging,
    queryKey: [...scope.key, id],
    queryFn: ({ pageParam }) => scope.deliveries({ id, cursor: pageParam, limit: 10 }),
    initialPageParam: undefined as string | undefined,
    refetchInterval: hookRefreshMs,
  });
  const [opened, setOpened] = useState<DeliveryView>();
  const fresh = log.data?.pages.flatMap((page) => page.items).find((delivery) => delivery.id === opened?.id);
  const columns: Column<DeliveryView>[] = [
    {
      header: "Event",
      cell: ({ type }) => (
        <code className="wrap-anywhere text-xs md:whitespace-nowrap">
          {type.split(".")[0]}.<wbr />
          {type.split(".")[1]}
        </code>
      ),
    },
    { header: "State", cell: (delivery) => <State delivery={delivery} /> },
    {
      header: "Last answer",
      className: "wrap-anywhere text-muted",
      cell: ({ attempts: [last] }) => last?.status ?? last?.error,
    },
    {
      header: "Queued",
      className: "whitespace-nowrap text-muted",
      cell: ({ createdAt }) => <RelativeTime time={createdAt} />,
    },
    {
      header: "Attempts",
      className: "w-px text-right",
      cell: (delivery) => (
        <Button
          size="sm"
          className="-my-1"
          aria-label={`Show ${counted(delivery.attempts.length, "attempt")} of ${delivery.type}`}
          onClick={() => setOpened(delivery)}
        >
          Show {delivery.attempts.length}
        </Button>
      ),
    },
  ];
  return (
    <>
      <PagedList query={log} empty={<p className="p-4 text-muted">Nothing has been sent yet. Try a test event.</p>}>
        {(items) => <Table label="Deliveries" rows={items} rowKey={(delivery) => delivery.id} columns={columns} />}
      </PagedList>
      {opened && (
        <AttemptsDialog scope={scope} id={id} delivery={fresh ?? opened} onClose={() => setOpened(undefined)} />
      )}
    </>
  );
}
