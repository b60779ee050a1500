"use client";

import { type BundleView, bundleSetName } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { PackageX, Pencil, Trash2, Undo2 } from "lucide-react";
import Link from "next/link";
import { useParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { errorCode } from "@/api/errors.ts";
import { withoutCommands } from "@/api/portal-words.ts";
import { useTRPC } from "@/api/trpc.ts";
import type { Tone } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Copyable } from "@/components/copy-button.tsx";
import { Details } from "@/components/details.tsx";
import { Notice } from "@/components/notice.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { clusterPath } from "@/features/shell/navigation.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { AilingObjects } from "./ailing-objects.tsx";
import { BundleDialog } from "./bundle-dialog.tsx";
import { selectorText } from "./bundle-words.ts";
import { DeleteDialog, ReapplyDialog, RollbackDialog } from "./change-dialogs.tsx";
import { askAgainIn } from "./follow-health.ts";
import { ObjectsDialog } from "./objects-dialog.tsx";
import { bundlesPath } from "./paths.ts";
import { RevisionsCard } from "./revisions-card.tsx";
import { BundleStateBadge, HealthBadge } from "./standing.tsx";
import { StandingsTable } from "./standings-table.tsx";
import { ails, type Verdict, verdictOf, worstFirst } from "./verdict.ts";

type OpenDialog =
  | { kind: "change" | "delete" }
  | { kind: "rollback"; revision: number }
  | { kind: "reapply"; replace?: string[] }
  | { kind: "objects"; cluster: string };

const tones: Record<Verdict["concern"], Tone> = {
  orphaned: "warning",
  nowhere: "neutral",
  failed: "danger",
  unhealthy: "danger",
  removing: "info",
  applying: "info",
  held: "warning",
  progressing: "info",
  unknown: "neutral",
  healthy: "success",
};

interface NextActionProps {
  bundle: BundleView;
  verdict: Verdict;
  /** The revision before the current one, if one is kept. */
  earlier: number | undefined;
  open(dialog: OpenDialog): void;
}

function NextAction({ bundle: { deleting }, verdict: { concern }, earlier, open }: NextActionProps): ReactNode {
  if (concern === "orphaned") {
    return (
      <Button size="sm" onClick={() => open({ kind: deleting ? "delete" : "reapply" })}>
        Take over
      </Button>
    );
  }
  if (deleting || earlier === undefined || (concern !== "failed" && concern !== "unhealthy")) return null;
  return (
    <Button size="sm" onClick={() => open({ kind: "rollback", revision: earlier })}>
      <Undo2 /> Roll back
    </Button>
  );
}

function ContentCard({ bundle }: { bundle: BundleView }): ReactNode {
  const { chart, selector, cluster } = bundle;
  const facts: [string, ReactNode][] = [
    [
      "Applies to",
      selector ? (
        <code key="labels" className="text-[13px]">
          {selectorText(selector)}
        </code>
      ) : (
        (cluster ?? "No cluster")
      ),
    ],
    chart ? ["Chart", `${chart.name} ${chart.version}`] : ["Content", "Manifests, sealed"],
    ["App version", chart?.appVersion],
    [
      "From",
      chart && (chart.url ? <Copyable key="url" text={chart.url} label="the chart's URL" /> : "An uploaded archive"),
    ],
    ["Values", chart && (bundle.hasValues ? "Your own, sealed" : "The chart's defaults")],
    ["Namespace", bundle.namespace ?? "default"],
    ["Objects", String(bundle.objects)],
    ["Author", bundle.author.name],
    ["Changed", <RelativeTime key="changed" time={bundle.updatedAt} />],
  ];
  return (
    <Card title="Details">
      <Details items={facts.filter(([, value]) => value)} />
    </Card>
  );
}

function Bundle({ bundle }: { bundle: BundleView }): ReactNode {
  const { org, can } = useOrganization();
  const { name, deleting } = bundle;
  const [dialog, open] = useState<OpenDialog>();
  const onClose = (): void => open(undefined);
  const revisions = useQuery(useTRPC().bundles.revisions.queryOptions({ org, name }));
  const earlier = revisions.data?.items.find(({ current }) => !current)?.revision;
  const verdict = verdictOf(bundle);
  const ailing = verdict.worst && ails(verdict.worst) ? verdict.worst.cluster : undefined;
  const set = { set: bundleSetName(name), title: `Bundle ${name}` };
  const rows = worstFirst(bundle.clusters).map((standing) => {
    const link = { href: `${clusterPath(org, standing.cluster)}/addons`, label: "Open the cluster" };
    return { ...standing, ...set, label: standing.cluster, link };
  });
  const editable = can("member") && !deleting;
  return (
    <>
      <PageHeader
        parent={{ href: bundlesPath(org), label: "Bundles" }}
        title={name}
        badge={
          <span role="status" aria-label="State" className="flex gap-1.5">
            <BundleStateBadge bundle={bundle} />{" "}
            {rows.length > 0 && !deleting && <HealthBadge health={bundle.health} />}
          </span>
        }
        actions={
          editable && (
            <>
              <Button variant="primary" onClick={() => open({ kind: "change" })}>
                <Pencil /> Change
              </Button>
              <Button onClick={() => open({ kind: "delete" })}>
                <Trash2 /> Delete
              </Button>
            </>
          )
        }
      />
      <Notice
        tone={tones[verdict.concern]}
        title={verdict.title}
        actions={can("member") && <NextAction bundle={bundle} verdict={verdict} earlier={earlier} open={open} />}
      >
        {!ailing && withoutCommands(verdict.message)}
      </Notice>
      {ailing && (
        <AilingObjects
          bundle={name}
          cluster={ailing}
          onReplace={(object) => open({ kind: "reapply", replace: [object] })}
          onShowAll={() => open({ kind: "objects", cluster: ailing })}
        />
      )}
      {rows.length > 0 && (
        <Card flush title="Clusters" footer={<CliHint command={["bundle", "get", name, "--org", org]} />}>
          <div className="overflow-y-auto md:max-h-[34rem]">
            <StandingsTable label="Clusters" header="Cluster" rows={rows} />
          </div>
        </Card>
      )}
      <div className="grid grid-cols-1 items-start gap-5 xl:grid-cols-[minmax(0,1fr)_26.5rem]">
        <RevisionsCard
          command={["bundle", "history", name, "--org", org]}
          query={revisions}
          onRollBack={editable ? (revision) => open({ kind: "rollback", revision }) : undefined}
        />
        <ContentCard bundle={bundle} />
      </div>
      {dialog?.kind === "change" && <BundleDialog bundle={bundle} onClose={onClose} />}
      {dialog?.kind === "delete" && <DeleteDialog bundle={bundle} onClose={onClose} />}
      {dialog?.kind === "rollback" && <RollbackDialog bundle={bundle} revision={dialog.revision} onClose={onClose} />}
      {dialog?.kind === "reapply" && <ReapplyDialog name={name} replace={dialog.replace} onClose={onClose} />}
      {dialog?.kind === "objects" && (
        <ObjectsDialog open={{ ...set, cluster: dialog.cluster, ailing: true }} onClose={onClose} />
      )}
    </>
  );
}

export function BundlePage(): ReactNode {
  const { org } = useOrganization();
  const { name } = useParams<{ name: string }>();
  const query = useQuery(
    useTRPC().bundles.get.queryOptions(
      { org, name, follow: true },
      // The name may be used again, by a bundle that has nothing to do with this one.
      { gcTime: 0, refetchInterval: ({ state }) => askAgainIn(state.data?.clusters) },
    ),
  );
  const code = errorCode(query.error);
  if (code !== "NOT_FOUND" && code !== "BAD_REQUEST") {
    return <QueryState query={query}>{(bundle) => <Bundle key={bundle.id} bundle={bundle} />}</QueryState>;
  }
  return (
    <>
      <PageHeader parent={{ href: bundlesPath(org), label: "Bundles" }} title={name} />
      <EmptyState
        icon={PackageX}
        title={query.data ? `Bundle ${name} has been deleted` : "There is no such bundle"}
        action={
          <Button asChild>
            <Link href={bundlesPath(org)}>Go to your bundles</Link>
          </Button>
        }
      >
        {query.data ? "Each cluster's events say what was deleted and what was kept." : "It may have been deleted."}
      </EmptyState>
    </>
  );
}
