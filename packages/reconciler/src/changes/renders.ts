import type { ReleaseRecord } from "@airfield/db";
import type { ClusterFacts } from "@airfield/domain";

/** A chart is rendered anew only when these change, since each render may make other passwords and CAs. */
export interface RenderInputs {
  contentRevision: number;
  facts: Partial<ClusterFacts>;
}

export interface RenderFailure {
  inputs: RenderInputs;
  message: string;
  /** Stands for the last change to the cluster's sets, and the last sync. Either is a reason to try again. */
  occasion: string;
  attempts: number;
  retryAt: number;
}

interface StoredRender {
  inputs: RenderInputs;
  /** What the templates saw as `.Release.Revision`. */
  revision: number;
  /** The keys of what runs once, came with this render of content that was installed already, and is yet to be made. */
  unmade?: string[];
}

/** A release's `renderInputs`. */
export interface RenderRecord {
  stored?: StoredRender | undefined;
  failure?: RenderFailure;
}

export function renderRecordOf(release: Pick<ReleaseRecord, "renderInputs"> | undefined): RenderRecord {
  return JSON.parse(release?.renderInputs ?? "{}");
}
