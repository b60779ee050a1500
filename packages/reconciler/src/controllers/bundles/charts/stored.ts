import type { ClusterBundle, ClusterRecord, ReleaseRecord } from "@airfield/db";
import { factsUsed, type JsonObject, sameJson } from "@airfield/domain";
import { openObjects } from "../../../changes/bundle-files.ts";
import { type RenderInputs, renderRecordOf } from "../../../changes/renders.ts";
import type { ReconcilerServices } from "../../../ports.ts";
import { factsOfCluster, valuesOf } from "./render.ts";

export interface RenderHold {
  held: string;
  heldAs: "applying" | "failed";
  /** What the chart has yet to be rendered from. */
  unrendered: RenderInputs;
}

export const rendering = { held: "The chart is being rendered.", heldAs: "applying" } as const;

/** Until it has the render that is due, a set is held, and has the objects of its last so that no other takes them. */
export async function storedRender(
  services: ReconcilerServices,
  cluster: ClusterRecord,
  { source, contentRevision }: Pick<ClusterBundle, "source" | "contentRevision">,
  release: ReleaseRecord | undefined,
): Promise<{ objects: JsonObject[]; hold?: RenderHold }> {
  const facts = factsOfCluster(cluster);
  const used = factsUsed(await valuesOf(services, source), facts);
  const unrendered = { contentRevision, facts: used };
  const objects = release?.renderId ? await openObjects(services, release.renderId) : [];
  const { stored, failure } = renderRecordOf(release);
  if (sameJson(stored?.inputs, unrendered)) return { objects };
  const failed = failure && sameJson(failure.inputs, unrendered);
  return { objects, hold: { unrendered, ...(failed ? { held: failure.message, heldAs: "failed" } : rendering) } };
}
