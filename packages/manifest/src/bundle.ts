import {
  AirfieldError,
  type FieldIssue,
  isRecord,
  type JsonObject,
  objectKey,
  objectTitle,
  refuseFields,
} from "@airfield/domain";
import { canonicalObject, objectIssues } from "./bundle-object.ts";
import { kubernetesData } from "./kubernetes-data.ts";
import { bundleFileLimits, maxWarnings } from "./limits.ts";
import { parseItems } from "./read.ts";
import { atLine, lineOf, type Tree } from "./tree.ts";

export interface BundleContent {
  objects: JsonObject[];
  warnings: string[];
}

type Identity = Parameters<typeof objectKey>[0];

function identityOf({ apiVersion, kind, metadata }: JsonObject): Identity {
  return { ...(metadata as JsonObject), apiVersion, kind } as Identity;
}

/** A chart may make the same object for several of Helm's hooks, and as an ordinary one too. */
function helmHookOf({ metadata }: JsonObject): string {
  const { annotations } = metadata as JsonObject;
  return isRecord(annotations) ? String(annotations["helm.sh/hook"] ?? "") : "";
}

/** The Kubernetes objects in a file, or an AirfieldError that names each field at fault with its line. */
export function readBundle(input: Uint8Array | string): BundleContent {
  const warnings: string[] = [];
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
    const key = `${objectKey(identity)} ${helmHookOf(object)}`;
    const earlier = lines.get(key);
    if (earlier !== undefined) {
      return [{ field: "metadata.name", message: `${objectTitle(identity)} is also on line ${earlier}. Keep one.` }];
    }
    lines.set(key, lineOf(tree, "metadata.name"));
    objects.push(object);
    for (const field of dropped) ignored.add(field);
    return [];
  }

  const issues = parseItems(input, bundleFileLimits, warnings)
    .flatMap((tree) => read(tree).map((issue) => atLine(lineOf(tree, issue.field), issue)))
    .toArray();
  if (issues.length > 0) throw refuseFields(issues);
  if (objects.length === 0)
    throw new AirfieldError("invalid", "The file is empty. Give at least one Kubernetes object.");
  if (ignored.size > 0) warnings.push(`${[...ignored].join(", ")}: Ignored. The cluster and Airfield set these.`);
  if (rounded.length > 0) warnings.push(`Numbers above 2^53 are rounded; the first is on line ${rounded[0]}.`);
  return { objects, warnings: [...new Set(warnings)].slice(0, maxWarnings) };
}
