import { randomBytes } from "node:crypto";
import { bundleLimits, isRecord, type JsonObject, type JsonValue, objectKey } from "@airfield/domain";
import { refOf } from "@airfield/k8s";
import { canonicalObject, objectIssues } from "@airfield/manifest";
import { ChartError } from "../error.ts";
import type { Resources } from "./discovery.ts";
import type { Document } from "./documents.ts";
import type { Release } from "./templates.ts";

const releaseName = "meta.helm.sh/release-name";
const keep = { "helm.sh/resource-policy": "keep" };

function mapAt(parent: unknown, key: string): JsonObject {
  return isRecord(parent) && isRecord(parent[key]) ? (parent[key] as JsonObject) : {};
}

function annotationsOf(object: JsonObject): JsonObject {
  return mapAt(object.metadata, "annotations");
}

function isHook(object: JsonObject): boolean {
  return "helm.sh/hook" in annotationsOf(object);
}

/** Of a render's objects: the namespace and `crds/`, which Helm makes before a release and does not count as its. */
export function precedesRelease(object: JsonObject): boolean {
  return !isHook(object) && !(releaseName in annotationsOf(object));
}

function marked(object: JsonObject, marks: Record<string, JsonObject>): JsonObject {
  const merged = Object.entries(marks).map(([key, map]) => [key, { ...mapAt(object.metadata, key), ...map }]);
  return { ...object, metadata: { ...mapAt(object, "metadata"), ...Object.fromEntries(merged) } };
}

/** A template writes an empty value as nothing, which is null, and which the cluster takes for empty text. */
function withEmptyTexts(parent: JsonObject, keys: string[]): JsonObject {
  const filled = keys
    .filter((key) => isRecord(parent[key]))
    .map((key) => [
      key,
      Object.fromEntries(Object.entries(mapAt(parent, key)).map(([name, text]) => [name, text ?? ""])),
    ]);
  return { ...parent, ...Object.fromEntries(filled) };
}

function soundObject(source: string, data: JsonValue): JsonObject {
  const given = isRecord(data) ? (data as JsonObject) : {};
  const { generateName, ...metadata } = withEmptyTexts(mapAt(given, "metadata"), ["labels", "annotations"]);
  // The inventory needs the name before the object is made.
  if (!metadata.name && generateName)
    metadata.name = `${generateName}`.slice(0, 58) + randomBytes(3).toString("hex").slice(1);
  const object = { ...withEmptyTexts(given, given.kind === "Secret" ? ["data", "stringData"] : []), metadata };
  const [issue] = objectIssues(object);
  if (issue) throw new ChartError(`${source}: ${issue.field}: ${issue.message}`, "It renders an invalid object.");
  return canonicalObject(object).object;
}

export function objectsIn(documents: readonly Document[]): JsonObject[] {
  const found = documents.flatMap(({ source, data }) => {
    const isList = isRecord(data) && String(data.kind).endsWith("List") && "items" in data;
    const items = isList ? [data.items ?? []].flat() : [data];
    return items.map((item) => ({ source, item }));
  });
  if (found.length > bundleLimits.objects)
    throw new ChartError(`It renders more than ${bundleLimits.objects} objects.`);
  return found.map(({ source, item }) => soundObject(source, item));
}

/** What `helm install --create-namespace` would send: the namespace and `crds/`, the release's objects, and its hooks. */
export function releaseObjects(
  { name, namespace }: Release,
  resources: Resources,
  { crds, templates }: Record<"crds" | "templates", JsonObject[]>,
): JsonObject[] {
  function placed(object: JsonObject): JsonObject {
    const resource = resources.get(String(object.apiVersion))?.find(({ kind }) => kind === object.kind);
    const { namespace: own = namespace, ...metadata } = mapAt(object, "metadata");
    return { ...object, metadata: resource?.namespaced === false ? metadata : { ...metadata, namespace: own } };
  }
  const ownership = {
    labels: { "app.kubernetes.io/managed-by": "Helm" },
    annotations: { [releaseName]: name, "meta.helm.sh/release-namespace": namespace },
  };
  const home = { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace, labels: { name: namespace } } };
  const everyClusterHasIt = /^(default|kube-(system|public|node-lease))$/.test(namespace);
  const lasting = [
    ...[...(everyClusterHasIt ? [] : [home]), ...crds].map((object) => marked(object, { annotations: keep })),
    ...templates.filter((object) => !isHook(object)).map((object) => marked(object, ownership)),
  ].map(placed);
  // Of two with one name, the later is what Helm leaves in the cluster.
  const distinct = new Map(lasting.map((object) => [objectKey(refOf(object)), object]));
  return [...distinct.values(), ...templates.filter(isHook).map(placed)];
}
