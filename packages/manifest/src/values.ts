import { AirfieldError, isRecord, type JsonObject } from "@airfield/domain";
import { manifestText } from "./decode.ts";
import { kubernetesData } from "./kubernetes-data.ts";
import { parseDocuments } from "./parse.ts";
import { refuseLine } from "./tree.ts";

/** A chart's values, as Helm reads them. A file with nothing in it has none. */
export function readValues(input: Uint8Array | string): JsonObject {
  const [tree, second] = parseDocuments(manifestText(input));
  if (second !== undefined) throw refuseLine(second.line, "Values are one document. Merge this one into the first.");
  const values =
    tree &&
    kubernetesData(tree, (line) => {
      throw refuseLine(line, "This number is above 2^53, and Helm would round it. Quote it.");
    });
  if (values === undefined || isRecord(values)) return values ?? {};
  throw new AirfieldError("invalid", "Values are a mapping, such as `replicas: 2`.");
}
