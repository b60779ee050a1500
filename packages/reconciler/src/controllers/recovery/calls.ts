import { type Sample, samplesOf, type TenantApi } from "@airfield/k8s";

/** How an API server's calls to webhooks have ended since it started, by the webhook's name. */
export interface CallCounts {
  /** Tells one replica, and one start of it, from another. */
  server: number | undefined;
  answered: ReadonlyMap<string, number>;
  failed: ReadonlyMap<string, number>;
}

function sumByWebhook(samples: Sample[]): Map<string, number> {
  const sums = new Map<string, number>();
  for (const { labels, value } of samples) sums.set(labels.name ?? "", (sums.get(labels.name ?? "") ?? 0) + value);
  return sums;
}

export async function readCallCounts(tenant: TenantApi): Promise<CallCounts> {
  const text = await tenant.text({ path: "/metrics" });
  const series = (metric: string): Sample[] => samplesOf(text, `apiserver_admission_webhook_${metric}`);
  const rejections = (type: string): Sample[] =>
    series("rejection_count").filter(({ labels }) => labels.error_type === type);
  const allowed = series("request_total").filter(({ labels }) => labels.code === "200");
  return {
    server: samplesOf(text, "process_start_time_seconds")[0]?.value,
    // A refusal is an answer too.
    answered: sumByWebhook([...allowed, ...rejections("no_error")]),
    failed: sumByWebhook([...rejections("calling_webhook_error"), ...series("fail_open_count")]),
  };
}

/** Undefined when the webhook was not called in between, or the counts are of different processes. */
export function callsBetween(before: CallCounts, after: CallCounts, name: string): "answered" | "failed" | undefined {
  if (before.server !== after.server) return undefined;
  return (["answered", "failed"] as const).find((end) => (after[end].get(name) ?? 0) > (before[end].get(name) ?? 0));
}
