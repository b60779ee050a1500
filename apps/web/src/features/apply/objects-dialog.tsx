"use client";

import type { ObjectResult } from "@airfield/domain";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { CliHint } from "@/components/cli-hint.tsx";
import { Checkbox } from "@/components/controls.tsx";
import { Dialog } from "@/components/dialog.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { Message, StateBadge } from "./standing.tsx";

const columns: Column<ObjectResult>[] = [
  {
    header: "Object",
    className: "w-full",
    cell: ({ kind, namespace, name, message, leaving }) => (
      <>
        <p className="wrap-anywhere text-[13px]">
          <span className="text-muted">{kind}</span> <code>{namespace ? `${namespace}/${name}` : name}</code>
        </p>
        <Message text={leaving ? `To be removed. ${message}` : message} />
      </>
    ),
  },
  { header: "Result", cell: ({ state }) => <StateBadge state={state} /> },
  {
    header: "Since",
    className: "whitespace-nowrap text-muted text-xs",
    cell: ({ changedAt }) => <RelativeTime time={changedAt} />,
  },
];

export interface OpenSet {
  cluster: string;
  set: string;
  title: string;
  /** Whether it opens on the failures. */
  failed: boolean;
}

export function ObjectsDialog({ open, onClose }: { open: OpenSet; onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { org } = useOrganization();
  const { cluster, set, title } = open;
  const [failed, setFailed] = useState(open.failed);
  const query = useInfiniteQuery(
    trpc.clusters.objects.infiniteQueryOptions(
      { org, name: cluster, set, failed },
      { ...paging, placeholderData: keepPreviousData },
    ),
  );
  const empty = (
    <p className="p-6 text-center text-muted">{failed ? "No object has failed." : "Nothing is here yet."}</p>
  );
  return (
    <Dialog
      wide
      title={`${title} in ${cluster}`}
      description="The result for each object, as it comes in."
      onClose={onClose}
    >
      <Checkbox label="Only failures" checked={failed} onChange={() => setFailed(!failed)} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard has to be able to scroll it */}
      <section aria-label="Results" tabIndex={0} className="max-h-[55vh] overflow-y-auto rounded-lg border">
        <PagedList query={query} empty={empty}>
          {(rows) => (
            <Table
              label="Objects"
              columns={columns}
              rows={rows}
              rowKey={({ apiVersion, kind, namespace, name }) => [apiVersion, kind, namespace, name].join("/")}
            />
          )}
        </PagedList>
      </section>
      <CliHint command={["cluster", "objects", cluster, "--org", org, "--set", set, ...(failed ? ["--failed"] : [])]} />
    </Dialog>
  );
}
