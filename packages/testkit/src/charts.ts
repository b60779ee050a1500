import { createHash } from "node:crypto";
import { packChart as packFiles } from "@airfield/helm";
import { stringify } from "yaml";
import { serveFetch } from "./platform/serve.ts";

export interface TestChart {
  name: string;
  version: string;
  archive: Buffer;
}

export interface ChartServer {
  /** A chart repository. */
  url: string;
  /** The same charts in a registry, as `${oci}/NAME`. */
  oci: string;
  close(): Promise<void>;
}

/** `files` go by their paths in the chart's folder. */
export async function packChart(name: string, version: string, files: Record<string, string> = {}): Promise<TestChart> {
  const all = { "Chart.yaml": stringify({ apiVersion: "v2", name, version }), ...files };
  return { name, version, archive: await packFiles(Object.entries(all)) };
}

const sha256 = (content: Buffer | string): string => createHash("sha256").update(content).digest("hex");
const manifestType = "application/vnd.oci.image.manifest.v1+json";

function repositoryFiles(charts: readonly TestChart[]): [string, Buffer | string][] {
  const fileOf = ({ name, version }: TestChart): string => `${name}-${version}.tgz`;
  const releases = charts.map((chart) => {
    const { name, version, archive } = chart;
    return { apiVersion: "v2", name, version, urls: [fileOf(chart)], digest: sha256(archive) };
  });
  return [
    ["/charts/index.yaml", stringify({ apiVersion: "v1", entries: Object.groupBy(releases, ({ name }) => name) })],
    ...charts.map((chart): [string, Buffer] => [`/charts/${fileOf(chart)}`, chart.archive]),
  ];
}

function registryFiles(charts: readonly TestChart[]): [string, Buffer | string][] {
  const tagOf = ({ version }: TestChart): string => version.replace("+", "_");
  const describe = (type: string, content: Buffer | string): object => ({
    mediaType: `application/vnd.cncf.helm.${type}`,
    digest: `sha256:${sha256(content)}`,
    size: Buffer.byteLength(content),
  });
  return charts.flatMap((chart): [string, Buffer | string][] => {
    const { name, version, archive } = chart;
    const config = JSON.stringify({ apiVersion: "v2", name, version });
    const layers = [describe("chart.content.v1.tar+gzip", archive)];
    const manifest = JSON.stringify({ schemaVersion: 2, config: describe("config.v1+json", config), layers });
    const base = `/v2/charts/${name}`;
    return [
      [`${base}/tags/list`, JSON.stringify({ tags: charts.filter((other) => other.name === name).map(tagOf) })],
      [`${base}/manifests/${tagOf(chart)}`, manifest],
      [`${base}/manifests/sha256:${sha256(manifest)}`, manifest],
      [`${base}/blobs/sha256:${sha256(config)}`, config],
      [`${base}/blobs/sha256:${sha256(archive)}`, archive],
    ];
  });
}

/** On loopback. It serves what `charts` holds at each request, unless `before` answers. */
export async function serveCharts(
  charts: readonly TestChart[],
  before?: (request: Request) => Response | undefined | Promise<Response | undefined>,
): Promise<ChartServer> {
  const { url, close } = await serveFetch(async (request) => {
    const path = decodeURIComponent(new URL(request.url).pathname);
    const content = new Map([...repositoryFiles(charts), ...registryFiles(charts)]).get(path);
    const early = await before?.(request);
    if (early || content === undefined) return early ?? new Response(null, { status: 404 });
    const headers = {
      "content-type": path.includes("/manifests/") ? manifestType : "application/octet-stream",
      "content-length": String(Buffer.byteLength(content)),
      "docker-content-digest": `sha256:${sha256(content)}`,
    };
    return new Response(Buffer.from(content), { headers });
  });
  return { url: `${url}/charts`, oci: `oci://${new URL(url).host}/charts`, close };
}
