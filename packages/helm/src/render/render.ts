import type { JsonObject } from "@airfield/domain";
import { unpackChart } from "../archive.ts";
import { ChartError } from "../error.ts";
import { type ChartLimits, chartLimits } from "../limits.ts";
import { takingTurns } from "../turns.ts";
import { type ClusterApi, type Resources, servedResources, withDefined } from "./discovery.ts";
import { readDocuments } from "./documents.ts";
import { objectsIn, releaseObjects } from "./objects.ts";
import { refusalOf } from "./refusal.ts";
import { HelmRefusal } from "./sandbox.ts";
import { withoutOutsideReferences } from "./schemas.ts";
import { crdText, type Release, type Rendering, textForCluster, textWithoutCluster } from "./templates.ts";

export interface RenderInput {
  /** Whose turn it takes, so that one organisation's slow charts leave room for the others'. */
  owner: string;
  archive: Uint8Array;
  values: JsonObject;
  release: Release;
  /** Of Kubernetes, such as 1.34.3. */
  version: string;
  /** Without it, the chart is rendered as an install into an empty cluster. */
  api?: ClusterApi | undefined;
  /** Gives up, with its reason. */
  signal?: AbortSignal | undefined;
}

export interface Render {
  objects: JsonObject[];
  warnings: string[];
}

const inTurn = takingTurns(chartLimits.rendersAtOnce);

async function renderObjects(
  rendering: Rendering,
  api: ClusterApi | undefined,
  served: Resources,
): Promise<JsonObject[]> {
  const read = async (text: string): Promise<JsonObject[]> =>
    text.trim() === "" ? [] : objectsIn(await readDocuments(text, rendering));
  const crds = await read(await crdText(rendering));
  const resources = withDefined(served, crds);
  const text = api
    ? await textForCluster(rendering, { api, version: rendering.version, resources })
    : await textWithoutCluster(rendering, resources);
  const templates = await read(text);
  return releaseObjects(rendering.release, withDefined(resources, templates), { crds, templates });
}

/** Throws `ChartError` when the chart or its values are at fault, and `KubernetesError` when the cluster is. */
export async function renderChart(input: RenderInput, limits: ChartLimits = chartLimits): Promise<Render> {
  const { owner, archive, values, release, version, api } = input;
  const served = api ? await servedResources(api) : new Map();
  return inTurn(owner, async () => {
    input.signal?.throwIfAborted();
    const { files, warnings } = withoutOutsideReferences(await unpackChart(archive));
    const timeout = AbortSignal.timeout(limits.renderMs);
    const signal = AbortSignal.any(input.signal ? [timeout, input.signal] : [timeout]);
    try {
      return {
        objects: await renderObjects({ files, values, release, version, limits, signal }, api, served),
        warnings,
      };
    } catch (error) {
      if (error instanceof HelmRefusal) throw refusalOf(error.message, files, values);
      if (timeout.aborted && error === timeout.reason) {
        throw new ChartError(`Rendering it takes more than ${limits.renderMs / 1000} s.`);
      }
      throw error;
    }
  });
}
