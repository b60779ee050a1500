"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { Copyable } from "@/components/copy-button.tsx";
import { Details } from "@/components/details.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { formatTime, RelativeTime, useNow } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { ForceChoice, useDependents } from "@/features/nodes/dependents.tsx";
import { endpointSettings } from "./catalogue.ts";
import { Editor } from "./editor.tsx";

function EndGraceDialog({ hostname, onClose }: { hostname: string; onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { ref, command } = useCluster();
  const dependents = useDependents().filter(({ dependsOn }) => dependsOn.formerHostnames.includes(hostname));
  const [force, setForce] = useState(false);
  const end = useMutation(trpc.clusters.endHostnameGrace.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      danger
      title={`Stop serving ${hostname}`}
      description="Kubeconfigs that still use this name will no longer connect."
      submitLabel="Stop serving it"
      onSubmit={() => end.mutate({ ...ref, hostname, force })}
      disabled={dependents.length > 0 && !force}
      onClose={onClose}
      busy={end.isPending}
      error={end.error}
      command={command("end-grace", hostname, ...(force ? ["--force"] : []))}
    >
      <ForceChoice dependents={dependents} force={force} onChange={setForce} />
    </FormDialog>
  );
}

export function EndpointView(): ReactNode {
  const { cluster, can, refusal } = useCluster();
  const { endpoint, directEndpoint, formerHostnames } = cluster.status;
  const dependents = useDependents();
  const now = useNow(1000);
  const [ending, setEnding] = useState<string>();
  const address = (url: string | null, label: string): ReactNode =>
    url ? <Copyable text={url} label={label} /> : <span className="text-muted">Not assigned yet</span>;
  return (
    <>
      <Card
        title="Addresses"
        description={`Where the API server answers ${refusal("connect") ? "when it runs" : "now"}.`}
      >
        <Details
          items={[
            ["In kubeconfigs", address(endpoint, "the endpoint")],
            ["Own port", address(directEndpoint, "the direct endpoint")],
          ]}
        />
      </Card>
      <Editor
        title="Names and access"
        description="The certificate, route and kubeconfigs follow together. A former hostname keeps working for a grace period."
        settings={endpointSettings}
      />
      {formerHostnames.length > 0 && (
        <Card flush title="Former hostnames" description="Still served, so that clients have time to move.">
          <ul className="divide-y">
            {formerHostnames.map(({ hostname, retiresAt }) => (
              <li key={hostname} className="flex flex-wrap items-center gap-3 px-4 py-3">
                <div className="min-w-0 flex-1 basis-48">
                  <code className="wrap-anywhere text-[13px]">{hostname}</code>
                  <p className="text-[13px] text-muted">
                    Its grace period {Date.parse(retiresAt) > now ? "ends" : "ended"} <RelativeTime time={retiresAt} />,
                    on {formatTime(retiresAt)}.
                    {dependents.some(({ dependsOn }) => dependsOn.formerHostnames.includes(hostname)) &&
                      " It is served for as long as nodes use it."}
                  </p>
                </div>
                {can("member") && (
                  <Button size="sm" refusal={refusal("use")} onClick={() => setEnding(hostname)}>
                    End grace period
                  </Button>
                )}
              </li>
            ))}
          </ul>
        </Card>
      )}
      {ending && <EndGraceDialog hostname={ending} onClose={() => setEnding(undefined)} />}
    </>
  );
}
