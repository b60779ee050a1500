import type { RolloutDetail, RolloutTargetView } from "@airfield/domain";
import type { ReactNode } from "react";
import { inPortalWords } from "@/api/portal-words.ts";
import { Badge } from "@/components/badge.tsx";
import { Notice } from "@/components/notice.tsx";
import { counted, ScrollList } from "@/features/console/parts.tsx";

const rowsShown = 200;

function Outlook({ state }: RolloutTargetView): ReactNode {
  if (state === "failed") return <Badge tone="danger">Would halt it</Badge>;
  return state === "skipped" && <Badge tone="warning">Would be skipped</Badge>;
}

/** What a dry run foresees for each cluster, with those that are in trouble first. */
export function RolloutPreview({ targets, counts, warnings }: RolloutDetail & { warnings: string[] }): ReactNode {
  const inTrouble = ({ state }: RolloutTargetView): number => ["skipped", "failed"].indexOf(state);
  const rows = targets.toSorted((a, b) => inTrouble(b) - inTrouble(a)).slice(0, rowsShown);
  return (
    <section aria-label="Preview" aria-live="polite" className="space-y-3 border-t pt-4">
      <p className="font-medium">
        It covers {counted(targets.length, "cluster")}
        {counts.skipped > 0 && `, and would skip ${counts.skipped}`}
      </p>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning" title={warning} />
      ))}
      <ScrollList label="Its clusters">
        {rows.map((target) => (
          <li key={target.clusterId} className="wrap-anywhere">
            {target.org}/{target.name} {target.canary && <Badge>Canary</Badge>} <Outlook {...target} />
            {target.message && <p className="text-muted">{inPortalWords(target.message)}</p>}
          </li>
        ))}
        {targets.length > rows.length && <li className="text-muted">And {targets.length - rows.length} more</li>}
      </ScrollList>
    </section>
  );
}
