import { isRecord, type JsonObject } from "@airfield/domain";
import { kubernetesData } from "./kubernetes-data.ts";
import { valuesFileLimits } from "./limits.ts";
import { parseDocuments } from "./parse.ts";
import { refuseLine, type Tree } from "./tree.ts";

/** As in Helm: mappings are merged, and all else is replaced. A null stays, since it removes the chart's default. */
export function mergeValues(earlier: JsonObject, later: JsonObject): JsonObject {
  const merged = Object.entries(later).map(([key, value]) => {
    const before = earlier[key];
    return [key, isRecord(before) && isRecord(value) ? mergeValues(before, value) : value];
  });
  return { ...earlier, ...Object.fromEntries(merged) };
}

function valuesOf(tree: Tree): JsonObject {
  const values = kubernetesData(tree, (line) => {
    throw refuseLine(line, "This number is above 2^53, and Helm would round it. Quote it.");
  });
  if (isRecord(values)) return values;
  throw refuseLine(tree.line, "Values are a mapping, such as `replicas: 2`.");
}

/** A chart's values, from any number of YAML or JSON documents. A file with nothing in it has none. */
export function readValues(input: Uint8Array | string): JsonObject {
  return parseDocuments(input, valuesFileLimits).map(valuesOf).reduce(mergeValues, {});
}
