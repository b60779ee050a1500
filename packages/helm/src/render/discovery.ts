import { isRecord, type JsonObject, recordsIn } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";

/** The cluster's API, with the rights that `lookup` is to have. */
export type ClusterApi = Pick<TenantApi, "text" | "apiVersions">;

export interface Resource {
  name: string;
  kind: string;
  namespaced: boolean;
}

/** By API version. */
export type Resources = Map<string, Resource[]>;

export async function servedResources(api: ClusterApi): Promise<Resources> {
  async function resourcesOf(version: string): Promise<[string, Resource[]]> {
    const path = version === "v1" ? "/api/v1" : `/apis/${version}`;
    const text = await api.text({ path }).catch((error: unknown) => {
      // An aggregated API that is down stops no `helm install`. Any other gap would make a wrong render.
      if (error instanceof KubernetesError && version !== "v1" && [404, 503].includes(error.status)) return "{}";
      throw error;
    });
    const resources = recordsIn(JSON.parse(text).resources).map(({ name, kind, namespaced }) => ({
      name: String(name),
      kind: String(kind),
      namespaced: namespaced === true,
    }));
    return [version, resources];
  }
  return new Map(await Promise.all((await api.apiVersions()).map(resourcesOf)));
}

/** What the cluster serves once the CRDs among `objects` are in it. */
export function withDefined(served: Resources, objects: readonly JsonObject[]): Resources {
  const resources = new Map(served);
  for (const { kind, spec } of objects) {
    if (kind !== "CustomResourceDefinition" || !isRecord(spec) || !isRecord(spec.names)) continue;
    const { plural, kind: defined } = spec.names;
    const resource = { name: String(plural), kind: String(defined), namespaced: spec.scope === "Namespaced" };
    for (const { name } of recordsIn(spec.versions).filter((version) => version.served === true)) {
      const version = `${spec.group}/${name}`;
      resources.set(version, [...(resources.get(version) ?? []), resource]);
    }
  }
  return resources;
}
