import type { JsonObject } from "@airfield/domain";
import { type ChartFiles, isChartPart, packChart } from "../archive.ts";
import type { Resources } from "./discovery.ts";
import { type ClusterView, openGateway } from "./gateway.ts";
import { type Confinement, inputPath, runHelm } from "./sandbox.ts";

export interface Release {
  name: string;
  namespace: string;
  /** Helm's count of the release in this cluster: 1 for an install, and more for an upgrade. */
  revision: number;
}

export interface Rendering extends Confinement {
  files: ChartFiles;
  values: JsonObject;
  release: Release;
  version: string;
}

/** Helm reads values as YAML, which forbids some characters that JSON leaves bare, and breaks lines at others. */
function valuesText(values: JsonObject): string {
  return JSON.stringify(values).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

async function helm(
  rendering: Rendering,
  flags: string[],
  { env = {}, history = "" }: { env?: Record<string, string>; history?: string } = {},
): Promise<string> {
  const { files, values, release } = rendering;
  const args = [...flags, `--namespace=${release.namespace}`, "--values=-", "--", release.name, inputPath(0)];
  return runHelm({ args, env, stdin: valuesText(values), inputs: [await packChart(files), history] }, rendering);
}

/** The files in `crds/` of the chart and of the subcharts that the values leave on. */
export async function crdText(rendering: Rendering): Promise<string> {
  if (!rendering.files.keys().some((path) => isChartPart(path, "crds/"))) return "";
  const files = new Map(rendering.files.entries().filter(([path]) => !isChartPart(path, "templates/")));
  return helm({ ...rendering, files }, ["template", "--include-crds", `--kube-version=${rendering.version}`]);
}

/** With no cluster to ask, `lookup` finds nothing, and the API versions are Helm's own list and `defined`. */
export function textWithoutCluster(rendering: Rendering, defined: Resources): Promise<string> {
  const names = [...defined].flatMap(([version, all]) => [version, ...all.map(({ kind }) => `${version}/${kind}`)]);
  const versions = names.filter((name) => /^[\w./-]{1,400}$/.test(name)).map((name) => `--api-versions=${name}`);
  return helm(rendering, ["template", `--kube-version=${rendering.version}`, ...versions.slice(0, 2000)]);
}

async function upgradeText(rendering: Rendering, env: Record<string, string>): Promise<string> {
  const { name, namespace, revision } = rendering.release;
  const chart = { metadata: { name, version: "0.0.0" } };
  const history = JSON.stringify([{ name, namespace, version: revision - 1, info: { status: "deployed" }, chart }]);
  // This output repeats the chart, in base64.
  const repeated = rendering.files.values().reduce((sum, { length }) => sum + 2 * length, 0);
  const limits = { ...rendering.limits, outputBytes: rendering.limits.outputBytes + repeated };
  const flags = ["upgrade", "--dry-run=server", "--output=json"];
  const made: { manifest?: string; hooks?: { path: string; manifest: string }[] } = JSON.parse(
    await helm({ ...rendering, limits }, flags, { env, history }),
  );
  const hooks = (made.hooks ?? []).map(({ path, manifest }) => `---\n# Source: ${path}\n${manifest}\n`);
  return [made.manifest ?? "", ...hooks].join("");
}

export async function textForCluster(rendering: Rendering, view: ClusterView): Promise<string> {
  const gateway = await openGateway(view);
  // With its history in memory, Helm asks the cluster only for what templates read. It would otherwise refuse
  // every object whose CRD is yet to come. `template` cannot be told the revision, so an upgrade is a dry run.
  const env = { HELM_KUBEAPISERVER: gateway.url, HELM_DRIVER: "memory", HELM_MEMORY_DRIVER_DATA: inputPath(1) };
  try {
    if (rendering.release.revision > 1) return await upgradeText(rendering, env);
    return await helm(rendering, ["template", "--dry-run=server"], { env });
  } catch (error) {
    throw gateway.outage ?? error;
  } finally {
    gateway.close();
  }
}
