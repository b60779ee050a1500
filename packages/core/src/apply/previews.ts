import type { ReachedCluster } from "@airfield/db";
import {
  type BundleState,
  type ClusterPreview,
  inLanes,
  isAirfieldError,
  previewLimits,
  unknownPreview,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { Lines } from "../lines.ts";

type Preview = Omit<ClusterPreview, "cluster">;

const clustersAtOnce = 4;
/** All of an organisation's previews share that number, so that they leave a worker's other slots to others. */
const lines = new Lines(clustersAtOnce);
/** A worker stops this long before the answer is due, to bring back what it has. */
const answerMs = 5000;

/** One for each cluster, in the order of `reach`. One that was not asked says why. */
export async function previewsOf(
  call: Call,
  bundle: BundleState,
  reach: readonly ReachedCluster[],
  organizationId: string | null,
): Promise<ClusterPreview[]> {
  const deadline = call.clock.now().getTime() + previewLimits.seconds * 1000;
  const listed = Math.floor(previewLimits.objects / Math.min(reach.length, previewLimits.clusters));
  let asked = 0;

  async function ask({ id, version, attached }: ReachedCluster): Promise<Preview> {
    const leftMs = deadline - call.clock.now().getTime();
    if (version === null) return unknownPreview("The cluster is not ready yet.");
    if (asked >= previewLimits.clusters)
      return unknownPreview(`A preview asks at most ${previewLimits.clusters} clusters.`);
    if (leftMs <= answerMs)
      return unknownPreview(`The ${previewLimits.seconds} seconds of a preview ran out before its turn.`);
    asked += 1;
    const request = { bundle, clusterId: id, attached, listed, withinMs: leftMs - answerMs };
    const preview = await call.jobs.ask("previewBundle", request, leftMs).catch((error: unknown) => {
      if (isAirfieldError(error)) return unknownPreview(error.message);
      throw error;
    });
    // Sleeping clusters take no turn from those that can answer.
    if (preview.unknown !== null && preview.objects.length === 0) asked -= 1;
    return preview;
  }

  const previews = new Map<string, Preview>();
  // Those that would lose the bundle matter most.
  const queue = reach.toSorted((left, right) => Number(left.attached) - Number(right.attached));
  const askInTurn = (cluster: ReachedCluster): Promise<void> =>
    lines.join(String(organizationId), async () => void previews.set(cluster.id, await ask(cluster)));
  await inLanes(queue, askInTurn, clustersAtOnce);
  return reach.map(({ id, name }) => ({ cluster: name, ...(previews.get(id) as Preview) }));
}
