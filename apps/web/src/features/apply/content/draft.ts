import { type BundleView, isArchiveUrl, refuseField } from "@airfield/domain";

/** YAML that was typed, pasted or read from a file. */
export interface Yaml {
  text: string;
  fileName: string | null;
}

export const noYaml: Yaml = { text: "", fileName: null };

/** What a form holds of a bundle's content. What is sealed starts empty, and stays as stored while it is. */
export interface ContentDraft {
  source: "manifest" | "url" | "archive";
  manifest: Yaml;
  archive: { fileName: string; bytes: number; base64: string } | null;
  url: string;
  version: string;
  username: string;
  password: string;
  values: Yaml;
  removeValues: boolean;
  namespace: string;
}

export type StoredContent = Pick<BundleView, "chart" | "hasValues" | "namespace">;

export interface ContentRequest {
  manifest?: string;
  chart?: { archive?: string; url?: string; version?: string; username?: string; password?: string };
  values?: string;
  namespace?: string;
}

function sourceOf(stored: StoredContent | undefined): ContentDraft["source"] {
  if (!stored?.chart) return "manifest";
  return stored.chart.url === null ? "archive" : "url";
}

export function draftOf(stored: StoredContent | undefined): ContentDraft {
  return {
    source: sourceOf(stored),
    manifest: noYaml,
    archive: null,
    url: stored?.chart?.url ?? "",
    version: stored?.chart?.url && !isArchiveUrl(stored.chart.url) ? stored.chart.version : "",
    username: "",
    password: "",
    values: noYaml,
    removeValues: false,
    namespace: stored?.namespace ?? "",
  };
}

/** Whether leaving the chosen source empty keeps what is stored. */
export function keepsSource({ source }: ContentDraft, stored: StoredContent | undefined): boolean {
  return stored !== undefined && source === sourceOf(stored);
}

function chartOf(draft: ContentDraft, before: ContentDraft): ContentRequest["chart"] {
  if (draft.source === "archive") return draft.archive ? { archive: draft.archive.base64 } : undefined;
  const [url, version, username] = [draft.url.trim(), draft.version.trim(), draft.username.trim()];
  // Fetching again might need credentials, which are not kept.
  if (url === before.url && version === before.version && username === "" && draft.password === "") return undefined;
  return { url, version: version || undefined, username: username || undefined, password: draft.password || undefined };
}

/** Only what differs from the stored content, and nothing of a source that is not the chosen one. */
export function requestOf(draft: ContentDraft, stored: StoredContent | undefined): ContentRequest {
  const before = draftOf(stored);
  const typed = draft.namespace.trim();
  const namespace = typed === before.namespace ? undefined : typed || "default";
  if (draft.source === "manifest") return { manifest: draft.manifest.text || undefined, namespace };
  const values = draft.removeValues ? "" : draft.values.text.trim() === "" ? undefined : draft.values.text;
  return { chart: chartOf(draft, before), values, namespace };
}

/** A browser cannot require a file that a button chooses. */
export function requireArchive(draft: ContentDraft, stored: StoredContent | undefined): void {
  if (draft.source === "archive" && draft.archive === null && !keepsSource(draft, stored)) {
    throw refuseField("chart.archive", "Choose the chart's .tgz file, as `helm package` makes it.");
  }
}

export function flagsOf(draft: ContentDraft, stored: StoredContent | undefined): string[] {
  const { manifest, chart, values, namespace } = requestOf(draft, stored);
  const needed = !keepsSource(draft, stored);
  const chartName = draft.source === "archive" ? (draft.archive?.fileName ?? "CHART.tgz") : draft.url.trim() || "URL";
  const flags = {
    "-f": draft.source === "manifest" && (manifest || needed) ? (draft.manifest.fileName ?? "-") : undefined,
    "--chart": draft.source !== "manifest" && (chart || needed) ? chartName : undefined,
    "--version": chart?.version,
    "--username": chart?.username,
    "--password-file": chart?.password && "FILE",
    "--values": values === "" ? "/dev/null" : values && (draft.values.fileName ?? "values.yaml"),
    "--namespace": namespace,
  };
  return Object.entries(flags).flatMap(([flag, value]) => (value ? [flag, value] : []));
}
