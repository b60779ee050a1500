"use client";

import { Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { Details } from "@/components/details.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { DeleteDialog } from "@/features/cluster-parts/delete-dialog.tsx";
import {
  deletionSettings,
  featureSettings,
  flagSettings,
  generalSettings,
  networkSettings,
  oidcSettings,
} from "./catalogue.ts";
import { storedText } from "./change.ts";
import { settingAt } from "./declared.ts";
import { Editor } from "./editor.tsx";
import { yamlMapping } from "./yaml-format.ts";

const auditSetting = settingAt("auditPolicy", {
  format: yamlMapping("audit-policy.yaml"),
  placeholder: "# For example:\napiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n  - level: Metadata",
  hint: "YAML or JSON. Empty turns auditing off.",
});

export function SettingsView(): ReactNode {
  const { cluster, can } = useCluster();
  const [deleting, setDeleting] = useState(false);
  return (
    <>
      <Editor title="General" description="Size, time zone and labels." settings={generalSettings} />
      <Card
        title="Network"
        description="Fixed when the cluster was created. For other values, create a new cluster."
        actions={
          <Badge>
            <Lock className="size-3" /> Immutable
          </Badge>
        }
      >
        <Details
          items={networkSettings.map((setting) => [
            setting.label,
            <code key={setting.field} className="text-[13px]">
              {storedText(setting, cluster)}
            </code>,
          ])}
        />
      </Card>
      <Editor
        title="Features"
        description="On top of the version's defaults, one per line."
        settings={featureSettings}
      />
      <Editor title="OIDC" description="Let the API server accept your provider's tokens." settings={oidcSettings} />
      <Editor title="Auditing" description="Which requests the API server records." settings={[auditSetting]} />
      <Editor
        title="Extra flags"
        description="One per line. Yours beat the defaults; a change that keeps a component from starting is rolled back."
        settings={flagSettings}
      />
      <div id="deletion">
        <Editor
          title="Deletion"
          description="Whether and how the cluster can be deleted."
          settings={deletionSettings}
        />
      </div>
      {can("member") && (
        <Card
          className="border-danger/30 *:border-b-0"
          title="Delete this cluster"
          description="Stops the control plane, takes a final backup and purges the data."
          actions={
            <Button variant="danger" size="sm" onClick={() => setDeleting(true)}>
              Delete cluster
            </Button>
          }
        />
      )}
      {deleting && <DeleteDialog onClose={() => setDeleting(false)} />}
    </>
  );
}
