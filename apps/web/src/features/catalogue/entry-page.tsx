"use client";

import { type CatalogueEntryDetails, catalogueLimits } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { useParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { CodeBlock } from "@/components/code-block.tsx";
import { Copyable } from "@/components/copy-button.tsx";
import { Details } from "@/components/details.tsx";
import { LongTable } from "@/components/long-table.tsx";
import { Notice } from "@/components/notice.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { QueryState } from "@/components/states.tsx";
import type { Column } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { RevisionsCard } from "@/features/apply/revisions-card.tsx";
import { HealthBadge, Message, Progress, StateBadge } from "@/features/apply/standing.tsx";
import { counted } from "@/features/console/parts.tsx";
import { DeleteDialog, RollbackDialog } from "./entry-actions.tsx";
import { EntryDialog } from "./entry-dialog.tsx";
import { cataloguePath, EntryBadge, policyMeaning, policyTitles } from "./entry-parts.tsx";

type OpenDialog = { kind: "change" | "delete" } | { kind: "rollback"; revision: number };

const columns: Column<CatalogueEntryDetails["standings"][number]>[] = [
  {
    header: "Cluster",
    className: "w-full",
    cell: ({ cluster, state, running, message, health }) => (
      <>
        <p className="wrap-anywhere font-medium">{cluster}</p>
        <Message text={message || (state === "applied" || !running ? health.message : "")} />
      </>
    ),
  },
  {
    header: "State",
    cell: ({ state, running }) => <StateBadge state={state === "applying" && !running ? "pending" : state} />,
  },
  { header: "Health", cell: ({ health }) => <HealthBadge health={health} /> },
  { header: "Objects", className: "md:min-w-52", cell: (standing) => <Progress {...standing} /> },
];

function FetchNotice({ entry, onChange }: { entry: CatalogueEntryDetails; onChange(): void }): ReactNode {
  const { state, message, retryAt } = entry;
  if (state === "unfetched") {
    return (
      <Notice tone="neutral" title="The chart is fetched when it is first needed">
        If the workers cannot reach its repository, change the entry to a mirror or an archive.
      </Notice>
    );
  }
  if (state !== "failed") return null;
  const action = (
    <Button size="sm" onClick={onChange}>
      Use a mirror or an archive
    </Button>
  );
  return (
    <Notice tone="danger" title="The chart could not be fetched" actions={action}>
      <p className="wrap-anywhere">{message}</p>
      <p>
        {retryAt ? (
          <>
            Next try: <RelativeTime time={retryAt} />.
          </>
        ) : (
          "It is tried again when a cluster needs it."
        )}
      </p>
    </Notice>
  );
}

function DetailsCard({ entry }: { entry: CatalogueEntryDetails }): ReactNode {
  const { name, cni, policy, version, revision, chart, shipped, namespace } = entry;
  const url = revision === null ? shipped?.url : chart?.url;
  const facts: [string, ReactNode][] = [
    [
      "Chosen with",
      <code key="flag" className="text-[13px]">
        {cni ? `--cni ${name}` : `--addon ${name}=true`}
      </code>,
    ],
    ["Policy", `${policyTitles[policy]}. ${policyMeaning(policy, cni)}`],
    ["Version", version],
    [
      "From",
      url ? <Copyable key="url" text={url} label="the chart's URL" /> : chart ? "An uploaded archive" : "Manifests",
    ],
    ["Namespace", namespace ?? "default"],
  ];
  return (
    <Card title="Details" footer={<CliHint command={["admin", "catalogue", "get", name]} />}>
      <Details items={facts.filter(([, value]) => value)} />
    </Card>
  );
}

function Entry({ entry }: { entry: CatalogueEntryDetails }): ReactNode {
  const { name, title, description, cni, revision, shipped, clusters, standings } = entry;
  const [dialog, open] = useState<OpenDialog>();
  const onClose = (): void => open(undefined);
  const revisions = useQuery(useTRPC().admin.catalogue.revisions.queryOptions({ name }));
  const inUse = clusters > 0 ? `It is used by ${counted(clusters, "cluster")}.` : undefined;
  const cutShort = `${catalogueLimits.clustersListed} of ${clusters}, those in trouble first.`;
  return (
    <>
      <PageHeader
        parent={{ href: cataloguePath, label: "Catalogue" }}
        title={title}
        description={description}
        badge={
          <span role="status" aria-label="State" className="flex gap-1.5">
            {cni && <Badge>CNI</Badge>} <EntryBadge entry={entry} />
          </span>
        }
        actions={
          <>
            <Button variant="primary" onClick={() => open({ kind: "change" })}>
              <Pencil /> Change
            </Button>
            <Button refusal={inUse} onClick={() => open({ kind: "delete" })}>
              <Trash2 /> Delete
            </Button>
          </>
        }
      />
      <FetchNotice entry={entry} onChange={() => open({ kind: "change" })} />
      {standings.length > 0 && (
        <Card flush title="Clusters" description={clusters > standings.length ? cutShort : undefined}>
          <LongTable label="Clusters" columns={columns} rows={standings} rowKey={({ cluster }) => cluster} />
        </Card>
      )}
      <DetailsCard entry={entry} />
      {revision !== null && (
        <RevisionsCard
          command={["admin", "catalogue", "history", name]}
          query={revisions}
          onRollBack={(revision) => open({ kind: "rollback", revision })}
        />
      )}
      {shipped && (
        <Card
          title="The values that Airfield shipped"
          description="Values of your own replace them, so start from these."
        >
          <CodeBlock text={shipped.values.trimEnd()} label="the shipped values" />
        </Card>
      )}
      {dialog?.kind === "change" && <EntryDialog entry={entry} onClose={onClose} />}
      {dialog?.kind === "delete" && <DeleteDialog entry={entry} onClose={onClose} />}
      {dialog?.kind === "rollback" && <RollbackDialog entry={entry} revision={dialog.revision} onClose={onClose} />}
    </>
  );
}

export function EntryPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const query = useQuery(useTRPC().admin.catalogue.get.queryOptions({ name }, { gcTime: 0 }));
  return <QueryState query={query}>{(entry) => <Entry entry={entry} />}</QueryState>;
}
