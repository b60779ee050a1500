import { z } from "zod";

export const chartInfo = z.object({
  name: z.string(),
  version: z.string(),
  appVersion: z.string().nullable(),
  url: z.string().nullable().describe("Where it was fetched from, without any query; null for an upload"),
});
export type ChartInfo = z.infer<typeof chartInfo>;

/** Where a chart is to be fetched from. It may hold a password, so it travels only sealed. */
export interface ChartReference {
  url: string;
  version?: string | undefined;
  username?: string | undefined;
  password?: string | undefined;
}

/** Such a URL is of one version. Any other names a repository or a registry. */
export function isArchiveUrl(url: string): boolean {
  return /^https?:[^?#]*\.(tgz|tar\.gz)([?#]|$)/.test(url);
}

/** What a bundle holds, by the ids of sealed files. */
export interface BundleSource {
  /** The objects as a JSON list, or the chart's archive. */
  contentId: string | null;
  /** A JSON object. */
  valuesId: string | null;
  chart: ChartInfo | null;
  namespace: string | null;
  objectCount: number;
}

/** A bundle as it is, or as a change would leave it. It holds no secret, so a job may carry it. */
export interface BundleState {
  id: string;
  name: string;
  revision: number;
  /** The revision that last changed `source`. */
  contentRevision: number;
  rolledBackTo: number | null;
  source: BundleSource;
  replace: string[];
  deleteClaims: boolean;
  authorId: string;
  authorName: string;
}

export const contentView = {
  chart: chartInfo.nullable().describe("Null for plain manifests"),
  hasValues: z.boolean(),
  namespace: z.string().nullable().describe("For the objects that name none; without it, default"),
};

export const bundleRevisionView = z.object({
  revision: z.number().int(),
  current: z.boolean(),
  objects: z.number().int(),
  ...contentView,
  author: z.string(),
  rolledBackTo: z.number().int().nullable().describe("The revision whose content it brought back"),
  createdAt: z.iso.datetime(),
});
export type BundleRevisionView = z.infer<typeof bundleRevisionView>;
