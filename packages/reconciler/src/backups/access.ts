// Pure: which of a backup's objects give access that the cluster does not give now.
import { isDeepStrictEqual } from "node:util";
import type { StoredObject } from "@airfield/backup";
import { listed, objectTitle, type PreviewedObject } from "@airfield/domain";
import { tokenSecretType } from "./sieve.ts";

export const accessPrefixes = [
  "clusterrolebindings/",
  "clusterroles/",
  "rolebindings/",
  "roles/",
  "secrets/",
  "serviceaccounts/",
];

const namedSubjects = 10;

function isStock({ kind, metadata: { name, namespace, labels } }: StoredObject): boolean {
  if (kind === "ServiceAccount") return name === "default" || namespace === "kube-system";
  return "kubernetes.io/bootstrapping" in labels || /^(system|kubeadm|airfield):/.test(name);
}

function bindingDetail({ subjects, roleRef }: StoredObject, present: StoredObject | undefined): string | undefined {
  const bound = new Set(isDeepStrictEqual(present?.roleRef, roleRef) ? present?.subjects.map(objectTitle) : []);
  const gained = subjects.map(objectTitle).filter((subject) => !bound.has(subject));
  if (gained.length === 0) return undefined;
  return `${roleRef?.name} for ${listed(gained, namedSubjects)}`;
}

function detailOf(object: StoredObject, present: StoredObject | undefined, compared: boolean): string | undefined {
  const { kind, metadata, type } = object;
  if (kind.endsWith("Binding")) return bindingDetail(object, present);
  if (kind.endsWith("Role")) {
    // The API server and its controllers set the rules of these again.
    if (!compared || isStock(object) || object.aggregationRule !== undefined) return undefined;
    if (present === undefined) return "";
    return isDeepStrictEqual(object.rules, present.rules) ? undefined : "its former rules";
  }
  // A token is bound to the uids of its account and its Secret.
  if (present?.metadata.uid === metadata.uid) return undefined;
  if (kind === "ServiceAccount") return metadata.name === "default" ? undefined : "";
  if (type === tokenSecretType) return `a token of ${metadata.annotations["kubernetes.io/service-account.name"]}`;
  return type === "bootstrap.kubernetes.io/token" ? "a join token" : undefined;
}

/** `present` is the object of that name now. Unless `compared`, nothing is known of the present. */
export function returningAccess(
  object: StoredObject,
  present: StoredObject | undefined,
  compared: boolean,
): PreviewedObject | undefined {
  const detail = !compared && isStock(object) ? undefined : detailOf(object, present, compared);
  const { name, namespace } = object.metadata;
  return detail === undefined ? undefined : { kind: object.kind, namespace: namespace || null, name, detail };
}
