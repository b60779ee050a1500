import { type ChartReference, isArchiveUrl, refuseField, uploadLimits } from "@airfield/domain";
import type { DestinationRules } from "@airfield/hooks";
import { basicLogin, bodyOf, Downloads, type Fetched, refuseUrl, shown } from "./download.ts";
import { fetchFromRegistry } from "./registry.ts";
import { fetchFromRepository } from "./repository.ts";

export interface FetchOptions extends DestinationRules {
  /** Picks the chart when the URL names only a repository. */
  bundleName: string;
  timeoutMs?: number;
}

async function fetchWith(downloads: Downloads, reference: ChartReference, bundleName: string): Promise<Fetched> {
  const url = URL.parse(reference.url);
  if (url === null || !["https:", "http:", "oci:"].includes(url.protocol)) {
    throw refuseUrl("Give a URL that starts with https://, http:// or oci://.");
  }
  if (url.username || url.password) throw refuseUrl("Give the username and password in their own fields.");
  if (url.protocol === "oci:") return fetchFromRegistry(downloads, reference);
  if (!isArchiveUrl(url.href)) return fetchFromRepository(downloads, reference, bundleName);
  const ask = { maxBytes: uploadLimits.archiveBytes, headers: { authorization: basicLogin(reference) } };
  if (reference.version !== undefined) {
    throw refuseField("chart.version", "An archive is one version. Leave this out, or give its repository's URL.");
  }
  return { archive: bodyOf(url, await downloads.get(url, ask)), url: shown(url) };
}

/**
 * A chart's archive, or a refusal that names the field. Helm does not do this itself, since nothing could keep it
 * from following a redirect to a private address.
 */
export async function fetchChart(reference: ChartReference, options: FetchOptions): Promise<Fetched> {
  const downloads = new Downloads(options, AbortSignal.timeout(options.timeoutMs ?? 60_000));
  return fetchWith(downloads, reference, options.bundleName).finally(() => downloads.close());
}
