import { isRecord, type JsonObject, type ObjectState, recordsIn } from "@airfield/domain";
import type { KubernetesError } from "@airfield/k8s";

export interface Failure {
  state: ObjectState;
  message: string;
}

const longestMessage = 900;
const shortestHidden = 4;
const listKeys = ["name", "port", "containerPort", "protocol", "mountPath", "devicePath", "topologyKey", "ip"];

export function storable(message: string, longest = longestMessage): string {
  const cut = message.length > longest ? `${message.slice(0, longest)}…` : message;
  return cut.replaceAll("\0", "").toWellFormed();
}

function valuesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(valuesIn);
  if (isRecord(value)) return Object.values(value).flatMap(valuesIn);
  return typeof value === "string" || typeof value === "number" ? [String(value)] : [];
}

/** What tells the entries of lists apart, such as a variable's name. A message is of no use without it. */
function entryNamesIn(value: unknown): string[] {
  if (isRecord(value)) return Object.values(value).flatMap(entryNamesIn);
  return recordsIn(value).flatMap((entry) => [...valuesIn(listKeys.map((key) => entry[key])), ...entryNamesIn(entry)]);
}

/** The server quotes the values that it refuses, and every viewer sees results. */
export function withoutValues(message: string, object: JsonObject): string {
  const { name, namespace } = isRecord(object.metadata) ? object.metadata : {};
  const shown = new Set([object.apiVersion, object.kind, name, namespace, ...entryNamesIn(object)]);
  const hidden = valuesIn(object)
    .filter((value) => !shown.has(value))
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), ...value.split("\n").map((line) => line.trim())])
    .filter((value) => value.length >= shortestHidden && message.includes(value))
    .sort((left, right) => right.length - left.length);
  // A long one is hidden wherever it stands; a short one would otherwise be cut out of ordinary words.
  return [...new Set(hidden)].reduce(
    (text, value) =>
      value.length > 16
        ? text.replaceAll(value, "…")
        : text.replace(new RegExp(`(?<![\\w.])${value.replace(/[^\w\s]/g, "\\$&")}(?!\\w)`, "g"), "…"),
    message,
  );
}

// A webhook may quote a Secret in any encoding, so only words that are known to be the server's own are kept.
function secretRefusal({ message, reason, status, causes }: KubernetesError): string {
  const known =
    /^namespaces "[\w-]+" not found|illegal base64 data|admission webhook "[\w.-]+" denied|failed calling webhook "[\w.-]+"/;
  const fields = causes.map(({ field }) => field).filter(Boolean);
  const cause = known.exec(message)?.[0] ?? (reason || `HTTP ${status}`);
  return `${cause}${fields.length > 0 ? ` at ${fields.join(", ")}` : ""}. The rest is withheld, as it may quote the Secret.`;
}

function isTimeout({ status, reason }: KubernetesError): boolean {
  return reason === "Timeout" || status === 504;
}

/** Whether the next request for the same kind would probably wait just as long. */
export function hangs(error: KubernetesError): boolean {
  return isTimeout(error) || /failed calling webhook.*(deadline|[Tt]imeout)/.test(error.message);
}

function causeOf(error: KubernetesError, confidential: JsonObject | undefined): string {
  if (isTimeout(error))
    return "The API server did not answer in time. A webhook that does not answer is the usual cause.";
  if (error.reason === "NoSuchKind") return `${error.message}. Add its CRD, or correct the kind or apiVersion.`;
  if (confidential === undefined) return error.message;
  return confidential.kind === "Secret" ? secretRefusal(error) : withoutValues(error.message, confidential);
}

/** `confidential` is the object that was sent, when it came from a user. */
export function failureOf(error: KubernetesError, confidential?: JsonObject): Failure {
  // The server answers 500 to a manifest whose values have the wrong types.
  const malformed = /failed to (create typed patch|convert new)|error decoding from json/.test(error.message);
  const passing = error.status === 0 || error.status >= 500 || [401, 409, 429].includes(error.status);
  return { state: passing && !malformed ? "blocked" : "rejected", message: causeOf(error, confidential) };
}
