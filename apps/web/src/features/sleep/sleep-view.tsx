"use client";

import { type ClusterSpec, nextScheduledChange, type SleepCause, type SleepStatus } from "@airfield/domain";
import { Moon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Details } from "@/components/details.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { sleepSettings } from "@/features/settings/catalogue.ts";
import { Editor } from "@/features/settings/editor.tsx";
import { SleepDialog } from "./actions.tsx";

const states: Record<SleepStatus["state"], string> = {
  awake: "Awake",
  fallingAsleep: "Falling asleep",
  asleep: "Asleep",
  waking: "Waking",
};

const causes: Record<SleepCause, string> = {
  request: "on request",
  schedule: "by its schedule",
  idle: "since it was idle",
  connection: "for a connection",
};

function scheduled(spec: ClusterSpec, at: string): ReactNode {
  const verb = nextScheduledChange(spec, new Date(Date.parse(at) - 1000))?.asleep ? "Falls asleep" : "Wakes";
  return (
    <>
      {verb} <RelativeTime time={at} />
    </>
  );
}

export function SleepView(): ReactNode {
  const { cluster, can, refusal, command } = useCluster();
  const [confirming, setConfirming] = useState(false);
  const { state, cause, since, nextScheduledAt } = cluster.status.sleep;
  const resting = state === "asleep" || state === "fallingAsleep";
  const items: [string, ReactNode][] = [
    [
      "State",
      cluster.status.phase === "Suspended" ? `Suspended, and ${states[state].toLowerCase()} afterwards` : states[state],
    ],
  ];
  if (cause && since) {
    items.push([
      resting ? "Fell asleep" : "Woke",
      <span key="since">
        <RelativeTime time={since} />, {causes[cause]}
      </span>,
    ]);
  }
  items.push(["Schedule", nextScheduledAt ? scheduled(cluster.spec, nextScheduledAt) : "None"]);
  const action = can("member") && !resting && (
    <Button size="sm" refusal={refusal("sleep")} onClick={() => setConfirming(true)}>
      <Moon /> Put to sleep
    </Button>
  );
  return (
    <>
      <Card
        title="Sleep"
        description="A sleeping cluster runs no process, keeps its data and certificates, and is metered as asleep."
        actions={action}
        footer={<CliHint command={command(resting ? "wake" : "sleep", "--wait")} />}
      >
        <div className="text-[13px]">
          <Details items={items} />
        </div>
      </Card>
      <Editor
        title="Automatic sleep"
        description={`Changing these restarts nothing. Times are in ${cluster.spec.timeZone}.`}
        settings={sleepSettings}
      />
      {confirming && <SleepDialog onClose={() => setConfirming(false)} />}
    </>
  );
}
