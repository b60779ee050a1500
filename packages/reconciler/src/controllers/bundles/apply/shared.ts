import { precedesRelease } from "@airfield/helm";
import type { ObjectSet, Wanted } from "../sets.ts";

/** A chart's namespace or one of its `crds/`. It only has to be there, so the chart leaves it to whoever else has it. */
export function isShared({ set, object }: Wanted): boolean {
  return Boolean(set.bundle?.source.chart) && precedesRelease(object);
}

export function onlyShares(set: ObjectSet, { key }: Wanted): boolean {
  return set.objects.some((own) => own.key === key && isShared(own));
}
