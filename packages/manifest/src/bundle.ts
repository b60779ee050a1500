import {
  AirfieldError,
  bundleLimits,
  type FieldIssue,
  isRecord,
  type JsonObject,
  objectKey,
  objectTitle,
  refuseFields,
} from "@airfield/domain";
import { canonicalObject, objectIssues } from "./bundle-object.ts";
import { manifestText } from "./decode.ts";
import { kubernetesData } from "./kubernetes-data.ts";
import { maxWarnings } from "./limits.ts";
import { parseDocuments, tooManyDocuments } from "./parse.ts";
import { unwrapLists } from "./read.ts";
import { atLine, lineOf, type Tree } from "./tree.ts";

export interface BundleContent {
  objects: JsonObject[];
  warnings: string[];
}

type Identity = Parameters<typeof objectKey>[0];

function identityOf({ apiVersion, kind, metadata }: JsonObject): Identity {
  return { ...(metadata as JsonObject), apiVersion, kind } as Identity;
}

/** The Kubernetes objects in a file, or an AirfieldError that names each field at fault with its line. */
export function readBundle(input: Uint8Array | string): BundleContent {
  const warnings: string[] = [];
  const limit = bundleLimits.objects;
  const trees = parseDocuments(manifestText(input), { documents: limit }).flatMap((tree) =>
    unwrapLists(tree, warnings),
  );
  if (trees[limit] !== undefined) throw tooManyDocuments(trees[limit].line, limit);
  if (trees.length === 0) throw new AirfieldError("invalid", "The file is empty. Give at least one Kubernetes object.");

  const objects: JsonObject[] = [];
  const lines = new Map<string, number>();
  const ignored = new Set<string>();
  const rounded: number[] = [];

  function read(tree: Tree): FieldIssue[] {
    const data = kubernetesData(tree, (line) => rounded.push(line));
    if (!isRecord(data))
      return [{ field: "", message: "This is not a manifest. It needs apiVersion, kind and metadata." }];
    const found = objectIssues(data);
    if (found.length > 0) return found;
    const { object, dropped } = canonicalObject(data);
    const identity = identityOf(object);
    const earlier = lines.get(objectKey(identity));
    if (earlier !== undefined) {
      return [{ field: "metadata.name", message: `${objectTitle(identity)} is also on line ${earlier}. Keep one.` }];
    }
    lines.set(objectKey(identity), lineOf(tree, "metadata.name"));
    objects.push(object);
    for (const field of dropped) ignored.add(field);
    return [];
  }

  const issues = trees.flatMap((tree) => read(tree).map((issue) => atLine(lineOf(tree, issue.field), issue)));
  if (issues.length > 0) throw refuseFields(issues);
  if (ignored.size > 0) warnings.push(`${[...ignored].join(", ")}: Ignored. The cluster and Airfield set these.`);
  if (rounded.length > 0) warnings.push(`Numbers above 2^53 are rounded; the first is on line ${rounded[0]}.`);
  return { objects, warnings: [...new Set(warnings)].slice(0, maxWarnings) };
}
