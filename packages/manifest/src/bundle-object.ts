import {
  type FieldIssue,
  formatBytes,
  isRecord,
  type JsonObject,
  mebibyte,
  objectTitle,
  setAnnotation,
} from "@airfield/domain";

const serverMetadata = [
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "managedFields",
  "selfLink",
];

function matches(value: unknown, pattern: RegExp): boolean {
  return typeof value === "string" && pattern.test(value);
}

function textMapIssues(value: unknown, field: string): FieldIssue[] {
  if (value === undefined || value === null) return [];
  if (isRecord(value) && Object.values(value).every((entry) => typeof entry === "string")) return [];
  return [{ field, message: "This must map names to text. Put numbers, true and false in quotes." }];
}

function isSecret({ apiVersion, kind }: JsonObject): boolean {
  return apiVersion === "v1" && kind === "Secret";
}

/** etcd's limit on a request. A dry run does not reach etcd, so the cluster would refuse it only halfway through. */
const storedBytes = 1.5 * mebibyte;
/** An API server's limit on a request. */
const requestBytes = 3 * mebibyte;

function sizeIssues(object: JsonObject): FieldIssue[] {
  const bytes = new TextEncoder().encode(JSON.stringify(object)).length;
  // These are stored without JSON's escapes, and the API server holds their data to 1 MiB.
  const packed = object.apiVersion === "v1" && (object.kind === "Secret" || object.kind === "ConfigMap");
  const [limit, taker] = packed ? [requestBytes, "an API server"] : [storedBytes, "etcd"];
  if (bytes <= limit) return [];
  const remedy = object.kind === "CustomResourceDefinition" ? "Use one without descriptions." : "Make it smaller.";
  const title = objectTitle({ kind: String(object.kind), name: String((object.metadata as JsonObject).name) });
  const cause = `${title} has ${bytes} bytes as JSON, and ${taker} takes at most ${formatBytes(limit)} for one object.`;
  return [{ field: "", message: `${cause} ${remedy}` }];
}

/** What keeps an object from being told apart from others, or stored. All else is for the cluster to judge. No value is quoted. */
export function objectIssues(object: JsonObject): FieldIssue[] {
  const { name, namespace, annotations } = isRecord(object.metadata) ? object.metadata : {};
  if (name === undefined && Array.isArray(object.items)) {
    return [{ field: "kind", message: 'A document with items must have the kind "List".' }];
  }
  const checks: [field: string, sound: boolean, message: string][] = [
    [
      "apiVersion",
      matches(object.apiVersion, /^([a-z0-9][a-z0-9.-]{0,252}\/)?[a-z][a-z0-9-]{0,62}$/),
      "Give one such as v1 or apps/v1.",
    ],
    ["kind", matches(object.kind, /^[A-Za-z][A-Za-z0-9-]{0,62}$/), "Give one such as ConfigMap."],
    [
      "metadata.name",
      matches(name, /^(?!\.\.?$)[^/%\p{Cc}]{1,253}$/u),
      'Give a name of up to 253 characters without "/" or "%", in quotes if it is a number. generateName cannot be used.',
    ],
    [
      "metadata.namespace",
      matches(namespace ?? "", /^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)?$/),
      'A namespace has up to 63 lower-case letters, digits and "-". Put a number in quotes.',
    ],
  ];
  const issues = [
    ...checks.flatMap(([field, sound, message]) => (sound ? [] : [{ field, message }])),
    ...textMapIssues(annotations, "metadata.annotations"),
    ...(isSecret(object) ? ["data", "stringData"].flatMap((field) => textMapIssues(object[field], field)) : []),
  ];
  return issues.length > 0 ? issues : sizeIssues(object);
}

function isEmpty(value: unknown): boolean {
  return value === null || value === "" || (typeof value === "object" && Object.values(value).every(isEmpty));
}

/** Of a sound object, which is changed in place. `dropped` names what it stated that is not the author's to set. */
export function canonicalObject(object: JsonObject): { object: JsonObject; dropped: string[] } {
  const metadata = object.metadata as JsonObject;
  const dropped: string[] = [];
  const drop = (parent: unknown, key: string, field: string): void => {
    if (!isRecord(parent) || !Object.hasOwn(parent, key)) return;
    if (!isEmpty(parent[key])) dropped.push(field);
    delete parent[key];
  };
  drop(object, "status", "status");
  for (const key of serverMetadata) drop(metadata, key, `metadata.${key}`);
  drop(metadata.annotations, setAnnotation, `metadata.annotations.${setAnnotation}`);
  if (!metadata.namespace) delete metadata.namespace;

  // The server folds stringData into data and forgets it, after which no drift could be seen, and no key removed.
  if (isSecret(object) && isRecord(object.stringData)) {
    const encoded = Object.entries(object.stringData).map(([key, text]) => [
      key,
      Buffer.from(String(text)).toString("base64"),
    ]);
    object.data = { ...(isRecord(object.data) ? object.data : {}), ...Object.fromEntries(encoded) };
    delete object.stringData;
  }
  return { object, dropped };
}
