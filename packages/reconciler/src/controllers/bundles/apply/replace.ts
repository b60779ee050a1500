import type { ClusterBundle } from "@airfield/db";
import {
  belongsToPlatform,
  type JsonObject,
  keepReason,
  mergePatch,
  objectTitle,
  recordsIn,
  replaceName,
  shellLine,
} from "@airfield/domain";
import { KubernetesError, type ObjectRef, refOf, type TenantApi } from "@airfield/k8s";
import { madeByKubernetes } from "../built-in.ts";
import { valueAt } from "../fields.ts";
import { metadataOf } from "../ownership.ts";
import { ownedClaims } from "../removal/dependents.ts";
import { Locator } from "../removal/locator.ts";
import type { ObjectSet } from "../sets.ts";

const containers = /^(Namespace|CustomResourceDefinition|VolumeSnapshot(Content)?)$/;

/** Whether the refusal may be of the change, and not of the object. Immutable fields are worded in too many ways to tell. */
export function mayRefuseChange({ status, message }: KubernetesError): boolean {
  return status === 422 || (status >= 400 && status < 500 && /immutable/i.test(message));
}

/** The old Service still holds its addresses and ports, so the new one is tried without them. */
function besideTheOld(body: JsonObject, live: JsonObject): JsonObject {
  if (body.apiVersion !== "v1" || body.kind !== "Service") return body;
  const field = (object: JsonObject, name: string): unknown => valueAt(object, ["spec", name]);
  const held = [field(live, "clusterIP"), field(live, "healthCheckNodePort")];
  held.push(...recordsIn(field(live, "ports")).map(({ nodePort }) => nodePort));
  const isHeld = (value: unknown): boolean => value !== undefined && held.includes(value);
  const spec = {
    ports: recordsIn(field(body, "ports")).map((port) =>
      mergePatch(port, isHeld(port.nodePort) ? { nodePort: null } : {}),
    ),
    ...(isHeld(field(body, "clusterIP")) && { clusterIP: null, clusterIPs: null }),
    ...(isHeld(field(body, "healthCheckNodePort")) && { healthCheckNodePort: null }),
  };
  return mergePatch(body, { spec }) as JsonObject;
}

/** Throws unless the object could be made anew. The server finds its name taken only after all else has passed. */
export async function validateAsNew(api: TenantApi, body: JsonObject, live: JsonObject): Promise<void> {
  await api.create(besideTheOld(body, live), { dryRun: true }).catch((error: unknown) => {
    if (!(error instanceof KubernetesError && error.reason === "AlreadyExists")) throw error;
  });
}

/** Why the object must not be deleted even for a moment, if so. It completes "…, since". */
export async function reasonToSpare(api: TenantApi, body: JsonObject, live: JsonObject): Promise<string | undefined> {
  const { kind, namespace } = refOf(live);
  if (containers.test(kind)) return "all that it holds would be lost";
  if (madeByKubernetes(live)) return "Kubernetes made it";
  const occasion = { by: "Prune", deleteClaims: false } as const;
  const kept = keepReason(live, occasion) ?? keepReason(body, occasion);
  if (kept !== undefined) return kept;
  const claims = await ownedClaims(new Locator(api), namespace);
  const owned = claims.find(({ ancestors }) => ancestors.includes(metadataOf(live).uid));
  return owned && `${objectTitle(refOf(owned.claim))} would be deleted with it`;
}

export function isConfirmed({ bundle }: ObjectSet, ref: ObjectRef): boolean {
  return bundle?.replace.includes(replaceName(ref)) ?? false;
}

export function replaceCommand(bundle: ClusterBundle, ref: ObjectRef): string {
  const group = belongsToPlatform(bundle) ? ["admin", "catalogue"] : ["bundle"];
  return shellLine(["airfield", ...group, "update", bundle.name, "--replace", replaceName(ref)]);
}
