import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { type ChartReference, listed, mebibyte, quoted, uploadLimits } from "@airfield/domain";
import { entryPoint } from "@airfield/local";
import { takingTurns } from "../turns.ts";
import {
  basicLogin,
  bodyOf,
  type Downloads,
  type Fetched,
  linkedFrom,
  refuseUrl,
  requireDigest,
  shown,
  statusProblem,
} from "./download.ts";
import type { IndexPart, IndexQuestion } from "./index-thread.ts";
import { fetchFromRegistry } from "./registry.ts";
import { chooseVersion } from "./versions.ts";

const maxIndexBytes = 32 * mebibyte;
const shownCharts = 10;
/** Reading an index takes hundreds of megabytes, and many organisations may fetch at once. */
const inTurn = takingTurns(2);

interface Place extends Omit<IndexQuestion, "bytes"> {
  index: URL;
}

/** Undefined for what is no index, or too much of one. */
async function readIndex(question: IndexQuestion, signal: AbortSignal): Promise<IndexPart | undefined> {
  const resourceLimits = { maxOldGenerationSizeMb: 384 };
  const thread = new Worker(entryPoint("chart-index"), { workerData: question, resourceLimits });
  return once(thread, "message", { signal })
    .then(
      ([part]) => part,
      () => undefined,
    )
    .finally(() => thread.terminate());
}

/** The URL is a repository's own, or has a chart's name after it. */
function placesOf(url: URL, bundleName: string): Place[] {
  const path = url.pathname.replace(/\/(index\.yaml)?$/, "");
  const indexIn = (folder: string): URL => new URL(`${url.origin}${folder}/index.yaml${url.search}`);
  const own = { index: indexIn(path), name: bundleName, orOnly: true };
  const cut = path.lastIndexOf("/");
  return cut < 0 ? [own] : [own, { index: indexIn(path.slice(0, cut)), name: path.slice(cut + 1), orOnly: false }];
}

async function fetchListed(
  downloads: Downloads,
  reference: ChartReference,
  index: URL,
  { names, name, releases }: IndexPart,
): Promise<Fetched> {
  const repository = shown(new URL(".", index));
  if (releases.length === 0) {
    const choices = names.length > 0 ? ` Write ${repository}CHART with one of ${listed(names, shownCharts)}.` : "";
    throw refuseUrl(`The repository has no chart ${quoted(name)}.${choices}`);
  }
  const versions = releases.map(({ version }) => version);
  const { urls, digest, version } = releases[versions.indexOf(chooseVersion(versions, reference.version))] ?? {};
  const [link = ""] = urls ?? [];
  const url = repository + name;
  if (link.startsWith("oci://")) return { ...(await fetchFromRegistry(downloads, { url: link, version })), url };
  const file = linkedFrom(index, link);
  const sameOrigin = file.origin === index.origin;
  if (sameOrigin) file.search ||= index.search;
  const headers = { authorization: sameOrigin ? basicLogin(reference) : undefined };
  const archive = bodyOf(file, await downloads.get(file, { maxBytes: uploadLimits.archiveBytes, headers }));
  return { archive: digest ? requireDigest(file, archive, digest) : archive, url };
}

export async function fetchFromRepository(
  downloads: Downloads,
  reference: ChartReference,
  bundleName: string,
): Promise<Fetched> {
  const headers = { authorization: basicLogin(reference) };
  const problems: string[] = [];
  let locked: string | undefined;
  for (const { index, ...wanted } of placesOf(new URL(reference.url), bundleName)) {
    const { status, body } = await downloads.get(index, { maxBytes: maxIndexBytes, headers });
    const read = (): Promise<IndexPart | undefined> => readIndex({ bytes: body, ...wanted }, downloads.signal);
    const part = status === 200 ? await inTurn(index.origin, read) : undefined;
    if (part !== undefined) return fetchListed(downloads, reference, index, part);
    if (status === 401) locked = statusProblem(index, status);
    problems.push(status === 200 ? `${shown(index)} cannot be read as an index.` : statusProblem(index, status));
  }
  throw refuseUrl(locked ?? `No chart repository was found, and an archive's URL ends in .tgz. ${problems.join(" ")}`);
}
