import { groupOf, isRecord, type JsonObject, recordsIn } from "@airfield/domain";
import { KubernetesError, refOf, type TenantApi } from "@airfield/k8s";
import { groupDefinedBy, isCustom } from "../kinds.ts";
import { metadataOf } from "../ownership.ts";

/** "unserved" is for a kind of Kubernetes' own that no version serves, whose objects may still be stored. */
export type Sighting = JsonObject | "gone" | "unserved";

interface Sought {
  apiVersion: string;
  kind: string;
  namespace?: string | null | undefined;
  name: string;
}

const definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
// Whole CRDs run to megabytes each.
const onlyMetadata = { accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1" };

export function once<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** Finds objects by group and kind, through whichever version is served. When it cannot tell, it throws. */
export class Locator {
  readonly api: TenantApi;
  private readonly definitions = new Map<string, Promise<JsonObject[]>>();
  private readonly owners = new Map<string, Promise<Sighting>>();

  constructor(api: TenantApi) {
    this.api = api;
  }

  async find({ apiVersion, kind, namespace, name }: Sought): Promise<Sighting> {
    const ref = { kind, name, namespace: namespace ?? "default" };
    const group = groupOf(apiVersion);
    let found = await this.api.lookUp({ ...ref, apiVersion });
    for (const other of found === "unserved" ? await this.api.apiVersions() : []) {
      if (found === "unserved" && groupOf(other) === group)
        found = await this.api.lookUp({ ...ref, apiVersion: other });
    }
    if (found !== "unserved") return found === "absent" ? "gone" : found;
    if (!isCustom({ apiVersion })) return "unserved";

    const definition = (await once(this.definitions, group, () => this.definitionsOf(group))).find(
      ({ spec }) => isRecord(spec) && isRecord(spec.names) && spec.names.kind === kind,
    );
    if (definition === undefined) return "gone";
    const message = `The CRD ${refOf(definition).name} serves no version. Serve one again, or delete the CRD.`;
    throw new KubernetesError(503, "NotServed", message);
  }

  /** Those of its owners that still exist. */
  async ownersOf(object: JsonObject): Promise<JsonObject[]> {
    const { namespace } = refOf(object);
    const owners: JsonObject[] = [];
    for (const { apiVersion, kind, name, uid } of recordsIn(metadataOf(object).ownerReferences)) {
      const ref = { apiVersion: String(apiVersion), kind: String(kind), name: String(name), namespace };
      const found = await once(this.owners, String(uid), () => this.find(ref));
      if (isRecord(found) && metadataOf(found).uid === uid) owners.push(found);
    }
    return owners;
  }

  private async definitionsOf(group: string): Promise<JsonObject[]> {
    const { items } = await this.api.json({ path: definitions, headers: onlyMetadata });
    const names = recordsIn(items).map((item) => refOf(item).name);
    const ofGroup = names.filter((name) => groupDefinedBy(name) === group);
    const kind = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };
    return recordsIn(await Promise.all(ofGroup.map((name) => this.api.read({ ...kind, name }))));
  }
}
