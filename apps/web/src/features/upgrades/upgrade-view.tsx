"use client";

import {
  nextVersion,
  type UpgradeCheck,
  type UpgradeProgress,
  upgradeStage,
  upgradeStageTitles,
} from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { inPortalWords } from "@/api/portal-words.ts";
import { useTRPCClient } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Notice } from "@/components/notice.tsx";
import { StageList } from "@/components/stage-list.tsx";
import { QueryState } from "@/components/states.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { versionsOnPlan } from "@/features/cluster-parts/plan-fit.ts";
import { maintenanceSettings } from "@/features/settings/catalogue.ts";
import { Editor } from "@/features/settings/editor.tsx";
import { useAccount } from "@/features/shell/account.ts";
import { VersionDialog } from "./version-dialog.tsx";

function Stages({ from, to, stage = "fetching", startedAt }: Partial<UpgradeProgress>): ReactNode {
  const reached = upgradeStage.options.indexOf(stage);
  return (
    <Card
      title={`Upgrading from ${from} to ${to}`}
      description={
        startedAt ? (
          <>
            Started <RelativeTime time={startedAt} />. The API stays available.
          </>
        ) : (
          "It has not started yet."
        )
      }
    >
      <StageList titles={upgradeStage.options.map((each) => upgradeStageTitles[each])} reached={reached} />
    </Card>
  );
}

function Obstacles({ obstacles }: UpgradeCheck): ReactNode {
  if (obstacles.length === 0) {
    return (
      <Notice tone="success" title="Nothing stands in the way">
        No node would fall too far behind, and no client has used an API that the new version removes.
      </Notice>
    );
  }
  return obstacles.map(({ message, forceable }) => (
    <Notice key={message} tone={forceable ? "warning" : "danger"} title={inPortalWords(message)}>
      {forceable && "An admin can upgrade in spite of this."}
    </Notice>
  ));
}

function NextVersion({ running, next }: { running: string; next: string }): ReactNode {
  const client = useTRPCClient();
  const { cluster, ref, can, refusal, command } = useCluster();
  const { phase } = cluster.status;
  const account = useAccount();
  const offPlan = versionsOnPlan([next], account).length === 0;
  const hindrance =
    refusal("upgrade") ??
    (offPlan ? `Plan ${account?.plan?.name} does not include it. Ask the operator for a larger plan.` : undefined) ??
    (phase === "Provisioning" && cluster.status.version ? "The checks run once the cluster is ready." : undefined);
  // Each check reads the API server's metrics, which is too much to do at every live change.
  const check = useQuery({
    queryKey: ["upgrade check", cluster.id, running, phase],
    queryFn: () => client.clusters.checkUpgrade.query(ref),
    enabled: hindrance === undefined,
    meta: { live: false },
    gcTime: 0,
  });
  const [asking, setAsking] = useState(false);
  const obstacles = check.data?.obstacles;
  const possible = obstacles?.every(({ forceable }) => forceable && can("admin"));
  return (
    <Card
      title={`Kubernetes ${next} is available`}
      description={`The cluster runs ${running}. It moves one minor at a time, and never back.`}
      footer={<CliHint command={command("upgrade", "--dry-run")} />}
      actions={
        <>
          <Button size="sm" refusal={hindrance} busy={check.isFetching} onClick={() => check.refetch()}>
            Check again
          </Button>
          {can("member") && (
            <Button
              size="sm"
              variant="primary"
              refusal={hindrance}
              disabled={!possible}
              onClick={() => setAsking(true)}
            >
              Upgrade to {next}
            </Button>
          )}
        </>
      }
    >
      {hindrance ? (
        <Notice tone="neutral" title={hindrance} />
      ) : (
        <QueryState query={check}>{(result) => <Obstacles {...result} />}</QueryState>
      )}
      {asking && (
        <VersionDialog
          version={next}
          title={`Upgrade to ${next}?`}
          description="The new API server is ready before the old one stops. Once it serves, there is no way back. Nodes are yours to upgrade afterwards."
          needsForce={Boolean(obstacles?.length)}
          onClose={() => setAsking(false)}
        />
      )}
    </Card>
  );
}

function TakeBack({ running, title, outlook }: { running: string; title: string; outlook: string }): ReactNode {
  const { can, refusal } = useCluster();
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Card
        title={title}
        description={`The cluster is on ${running}. ${outlook}`}
        actions={
          can("member") && (
            <Button size="sm" refusal={refusal("upgrade")} onClick={() => setAsking(true)}>
              Take it back
            </Button>
          )
        }
      />
      {asking && (
        <VersionDialog
          version={running}
          title={`Stay on ${running}?`}
          description="Nothing restarts."
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

function Version(): ReactNode {
  const { spec, status, generation } = useCluster().cluster;
  const running = status.version ?? spec.version;
  if (status.upgrade) return <Stages {...status.upgrade} />;
  if (running !== spec.version) {
    const upgrade = `The upgrade to ${spec.version}`;
    if (status.failedGeneration === generation)
      return (
        <TakeBack running={running} title={`${upgrade} failed`} outlook="Any further change would try it again." />
      );
    if (status.phase === "Suspended")
      return <TakeBack running={running} title={`${upgrade} starts after the suspension`} outlook="" />;
    if (status.sleep.state === "asleep")
      return (
        <TakeBack
          running={running}
          title={`${upgrade} starts at the next wake`}
          outlook="Until then it can be taken back."
        />
      );
    return <Stages from={running} to={spec.version} />;
  }
  const next = nextVersion(running);
  if (next !== undefined) return <NextVersion key={running} running={running} next={next} />;
  return (
    <Card
      title={`Kubernetes ${running}`}
      description="No newer version is on offer."
      actions={<Badge tone="success">Up to date</Badge>}
    />
  );
}

export function UpgradeView(): ReactNode {
  const { timeZone } = useCluster().cluster.spec;
  return (
    <>
      <Version />
      <Editor
        title="Maintenance window"
        description={`When an operator's rollout may start on this cluster, in its time zone (${timeZone}). Your own upgrades start at once.`}
        settings={maintenanceSettings}
      />
    </>
  );
}
