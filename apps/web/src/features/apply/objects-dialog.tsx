"use client";

import { hasHealth, type ObjectResult } from "@airfield/domain";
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
import { ReapplyDialog } from "./change-dialogs.tsx";
import { bundleOfSet, ObjectSummary, resultKey } from "./object-results.tsx";
import { HealthBadge, StateBadge } from "./standing.tsx";

export interface OpenSet {
  cluster: string;
  set: string;
  title: string;
  /** Whether it opens on the objects that fail or are not healthy. */
  ailing: boolean;
}

export function ObjectsDialog({ open, onClose }: { open: OpenSet; onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { org } = useOrganization();
  const { cluster, set, title } = open;
  const [ailing, setAiling] = useState(open.ailing);
  const [replacing, setReplacing] = useState<string>();
  const query = useInfiniteQuery(
    trpc.clusters.objects.infiniteQueryOptions(
      { org, name: cluster, set, ailing },
      { ...paging, placeholderData: keepPreviousData },
    ),
  );
  const bundle = bundleOfSet(set);
  if (replacing && bundle) return <ReapplyDialog name={bundle} replace={[replacing]} onClose={onClose} />;

  const columns: Column<ObjectResult>[] = [
    {
      header: "Object",
      className: "w-full",
      cell: (object) => <ObjectSummary object={object} onReplace={setReplacing} />,
    },
    {
      header: "Result",
      className: "md:px-2",
      cell: ({ state, changedAt }) => (
        <>
          <StateBadge state={state} />
          <p className="mt-0.5 text-muted text-xs">
            <RelativeTime time={changedAt} />
          </p>
        </>
      ),
    },
    { header: "Health", cell: (object) => hasHealth(object) && <HealthBadge health={object.health} /> },
  ];
  const empty = (
    <p className="p-6 text-center text-muted">{ailing ? "No object needs attention." : "Nothing is here yet."}</p>
  );
  return (
    <Dialog
      wide
      title={`${title} in ${cluster}`}
      description="The result for each object, as it comes in."
      onClose={onClose}
    >
      <Checkbox label="Only what fails or is not healthy" checked={ailing} onChange={() => setAiling(!ailing)} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard has to be able to scroll it */}
      <section aria-label="Results" tabIndex={0} className="max-h-[55vh] overflow-y-auto rounded-lg border">
        <PagedList query={query} empty={empty}>
          {(rows) => <Table label="Objects" columns={columns} rows={rows} rowKey={resultKey} />}
        </PagedList>
      </section>
      <CliHint command={["cluster", "objects", cluster, "--org", org, "--set", set, ...(ailing ? ["--ailing"] : [])]} />
    </Dialog>
  );
}
