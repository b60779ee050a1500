import type { BundleView } from "@airfield/domain";
import { textPairs } from "../settings/formats.ts";

export function selectorText(selector: Record<string, string>): string {
  return textPairs.show(selector).replaceAll("\n", ", ");
}

export function contentTitle({ chart }: Pick<BundleView, "chart">): string {
  return chart ? `Chart ${chart.name} ${chart.version}` : "Manifests";
}
