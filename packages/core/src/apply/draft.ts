import {
  type BundleSource,
  bundleLimits,
  type ChartReference,
  conflict,
  formatBytes,
  isAirfieldError,
  refuseField,
  uploadLimits,
} from "@airfield/domain";
import { storeBundleFile } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { readAside } from "../reading/read-aside.ts";
import { askOfChart } from "./ask-of-chart.ts";

export interface ContentInput {
  name: string;
  manifest?: string;
  chart?: Partial<ChartReference> & { archive?: string };
  values?: string;
  namespace?: string;
}

const nothing: BundleSource = { contentId: null, valuesId: null, chart: null, namespace: null, objectCount: 0 };

/** The content that a change brings, stored but not yet a revision. */
export class Draft {
  readonly warnings: string[] = [];
  private readonly fileIds: string[] = [];
  private readonly call: Call;
  private readonly organizationId: string | null;

  constructor(call: Call, organizationId: string | null) {
    this.call = call;
    this.organizationId = organizationId;
  }

  /** What the input leaves out stays as in `base`. Undefined when it brings nothing. */
  async over(base: BundleSource = nothing, input: ContentInput): Promise<BundleSource | undefined> {
    const { manifest, chart, values } = input;
    if ([manifest, chart, values, input.namespace].every((given) => given === undefined)) return undefined;
    if (manifest !== undefined && chart !== undefined)
      throw refuseField("chart", "Give a chart or a manifest, not both.");
    if (values !== undefined && chart === undefined && (manifest !== undefined || base.chart === null)) {
      throw refuseField("values", "Only a chart takes values. Give one, or leave this out.");
    }
    const namespace = input.namespace ?? base.namespace;
    if (manifest !== undefined) {
      const { json, objectCount, warnings } = await readAside(this.call, "readBundleAsJson", manifest);
      this.warnings.push(...warnings);
      return {
        ...nothing,
        namespace,
        contentId: await this.store(json),
        objectCount,
      };
    }
    const valuesId = values === undefined ? base.valuesId : await this.storeValues(values);
    return { ...base, namespace, valuesId, ...(chart && (await this.storeChart(input.name, chart, base))) };
  }

  /** Removes the files that did not become part of a revision. */
  async discard(): Promise<void> {
    if (this.fileIds.length > 0) await this.call.store.bundleFiles.removeUnused({ ids: this.fileIds });
  }

  private async store(content: string | Uint8Array): Promise<string> {
    const { call, organizationId } = this;
    const limit = bundleLimits.storedBytes;
    if (organizationId !== null && (await call.store.bundleFiles.storedBytes(organizationId)) >= limit) {
      throw conflict(`The bundles and their revisions take ${formatBytes(limit)}, which is the limit. Delete some.`);
    }
    const id = await storeBundleFile(call, organizationId, content);
    this.fileIds.push(id);
    return id;
  }

  private async storeValues(text: string): Promise<string | null> {
    const values = await readAside(this.call, "readValues", text).catch((error: unknown) => {
      throw isAirfieldError(error) ? refuseField("values", error.message, error.code) : error;
    });
    return Object.keys(values).length > 0 ? this.store(JSON.stringify(values)) : null;
  }

  private async storeChart(
    bundleName: string,
    { archive, ...reference }: NonNullable<ContentInput["chart"]>,
    base: BundleSource,
  ): Promise<Pick<BundleSource, "contentId" | "chart">> {
    const [extra] = Object.keys(reference);
    if (archive !== undefined && extra !== undefined) {
      throw refuseField(`chart.${extra}`, "This is for fetching a chart, and an archive was given. Leave one out.");
    }
    const url = reference.url ?? base.chart?.url;
    if (archive === undefined && !url) throw refuseField("chart.url", "Give the chart's URL, or its archive.");
    const content = archive === undefined ? JSON.stringify({ ...reference, url }) : Buffer.from(archive, "base64");
    if (content.length > uploadLimits.archiveBytes) {
      const cause = `This is larger than the limit of ${formatBytes(uploadLimits.archiveBytes)}.`;
      throw refuseField("chart.archive", cause, "too_large");
    }
    const holds = archive === undefined ? "reference" : "archive";
    const file = { organizationId: this.organizationId, bundleName, fileId: await this.store(content), holds } as const;
    const stored = await askOfChart(this.call, this.organizationId, "storeChart", file);
    this.fileIds.push(stored.contentId);
    return stored;
  }
}
