import { type ChartReference, mebibyte, refuseField, uploadLimits } from "@airfield/domain";
import semver from "semver";
import { z } from "zod";
import {
  type Answer,
  basicLogin,
  bodyOf,
  type Downloads,
  type Fetched,
  linkedFrom,
  refuseUrl,
  requireDigest,
  shown,
} from "./download.ts";
import { chooseVersion } from "./versions.ts";

const ociUrl = /^oci:\/\/([\w.:[\]-]+)\/([a-z0-9][a-z0-9._/-]*)(?::([\w.+-]+))?(?:@(sha256:[0-9a-f]{64}))?$/;
const loopback = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/;
const chartLayers = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];
const manifestType = "application/vnd.oci.image.manifest.v1+json";
const maxDocumentBytes = 4 * mebibyte;
const maxTags = 50_000;

const tokenAnswer = z.object({ token: z.string().optional(), access_token: z.string().optional() });
const tagList = z.object({ tags: z.array(z.string()).nullable() });
const manifest = z.object({ layers: z.array(z.object({ mediaType: z.string(), digest: z.string() })).default([]) });

function parsed<Shape>(url: URL, body: Buffer, schema: z.ZodType<Shape>): Shape {
  try {
    return schema.parse(JSON.parse(String(body)));
  } catch {
    throw refuseUrl(`${shown(url)} did not answer as an OCI registry does.`);
  }
}

/** One repository of a registry. It logs in when it is first asked to. */
class Registry {
  private readonly downloads: Downloads;
  private readonly login: string | undefined;
  private authorization: string | undefined;

  constructor(downloads: Downloads, login: string | undefined) {
    this.downloads = downloads;
    this.login = login;
  }

  async get(url: URL, maxBytes: number, accept?: string): Promise<Answer> {
    const ask = (): Promise<Answer> =>
      this.downloads.get(url, { maxBytes, headers: { accept, authorization: this.authorization } });
    const answer = await ask();
    if (answer.status !== 401) return answer;
    this.authorization = await this.meet(url, String(answer.headers["www-authenticate"]));
    return ask();
  }

  async versions(first: URL): Promise<string[]> {
    let tags: string[] = [];
    for (let url: URL | undefined = first; url?.origin === first.origin && tags.length < maxTags; ) {
      const answer = await this.get(url, maxDocumentBytes);
      tags = tags.concat(parsed(url, bodyOf(url, answer), tagList).tags ?? []);
      const next = /<([^>]+)>; *rel="?next/.exec(String(answer.headers.link))?.[1];
      url = next === undefined ? undefined : linkedFrom(url, next);
    }
    // A tag cannot hold a plus sign.
    return tags.map((tag) => tag.replaceAll("_", "+"));
  }

  private async meet(from: URL, challenge: string): Promise<string | undefined> {
    const { realm, ...asked } = Object.fromEntries(
      Array.from(challenge.matchAll(/\b(realm|service|scope)="([^"]*)"/g), ([, name, value]) => [name, value]),
    );
    if (!/^bearer /i.test(challenge) || realm === undefined) return this.login;
    const url = linkedFrom(from, realm);
    for (const [name, value] of Object.entries(asked)) url.searchParams.set(name, String(value));
    const answer = await this.downloads.get(url, {
      maxBytes: maxDocumentBytes,
      headers: { authorization: this.login },
    });
    const { token, access_token } = parsed(url, bodyOf(url, answer), tokenAnswer);
    return `Bearer ${token ?? access_token}`;
  }
}

export async function fetchFromRegistry(downloads: Downloads, reference: ChartReference): Promise<Fetched> {
  const [, host = "", path, tag, pinned] = ociUrl.exec(reference.url) ?? [];
  const server = host === "docker.io" ? "registry-1.docker.io" : host;
  const base = path && URL.parse(`${loopback.test(host) ? "http" : "https"}://${server}/v2/${path}/`);
  if (!base) throw refuseUrl("Write oci://HOST/PATH, with an optional :VERSION or @sha256:DIGEST.");
  const { version = tag } = reference;
  if (tag !== undefined && version !== tag)
    throw refuseField("chart.version", `The URL names ${tag}. Give one of the two.`);

  const registry = new Registry(downloads, basicLogin(reference));
  const exact = pinned ?? tag ?? (semver.valid(version) ? version : undefined);
  const chosen = exact ?? chooseVersion(await registry.versions(new URL("tags/list", base)), version);
  const url = new URL(`manifests/${chosen.replaceAll("+", "_")}`, base);
  const listing = bodyOf(url, await registry.get(url, maxDocumentBytes, manifestType));
  const { layers } = parsed(url, pinned ? requireDigest(url, listing, pinned) : listing, manifest);
  const layer = layers.find(({ mediaType }) => chartLayers.includes(mediaType));
  if (layer === undefined) throw refuseUrl(`${reference.url} is not a Helm chart.`);
  const blob = new URL(`blobs/${layer.digest}`, base);
  const archive = bodyOf(blob, await registry.get(blob, uploadLimits.archiveBytes));
  return { archive: requireDigest(blob, archive, layer.digest), url: `oci://${host}/${path}` };
}
