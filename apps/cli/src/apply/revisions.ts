import type { BundleRevisionView, ChartInfo } from "@airfield/domain";
import { type Columns, relativeTime } from "../frame/index.ts";

export function chartTitle(chart: ChartInfo | null): string | undefined {
  return chart ? `${chart.name} ${chart.version}` : undefined;
}

export const revisionColumns: Columns<BundleRevisionView> = {
  Revision: ({ revision }) => revision,
  Chart: ({ chart }) => chartTitle(chart),
  Objects: ({ objects }) => objects,
  Author: ({ author }) => author,
  Made: ({ createdAt }) => relativeTime(createdAt),
  Note: ({ current, rolledBackTo }) =>
    [current && "current", rolledBackTo && `rollback to ${rolledBackTo}`].filter(Boolean).join(", "),
};
