import { errorMessage, type JsonObject } from "@airfield/domain";
import { KubernetesError } from "./api-error.ts";
import type { TenantAddress } from "./connection.ts";
import { satisfies } from "./drift.ts";
import { refOf, TenantApi } from "./tenant-api.ts";

export interface Tenant {
  /** Those of the objects that are missing or differ. Only reads. */
  drifted(objects: readonly JsonObject[]): Promise<JsonObject[]>;
  /** Server-side apply, taking over conflicting fields. One refused object does not stop the others. */
  apply(objects: readonly JsonObject[]): Promise<void>;
}

function describeFailure(verb: string, object: JsonObject, error: unknown): string {
  const { kind, name } = refOf(object);
  const status =
    error instanceof KubernetesError && error.reason !== "" && error.status > 0 ? ` (HTTP ${error.status})` : "";
  return `Could not ${verb} ${kind} ${name}: ${errorMessage(error)}${status}`;
}

async function drifted(api: TenantApi, objects: readonly JsonObject[]): Promise<JsonObject[]> {
  const read = (object: JsonObject): Promise<unknown> =>
    api
      .read(refOf(object))
      .catch((error: unknown) => Promise.reject(new Error(describeFailure("read", object, error))));
  const live = await Promise.all(objects.map(read));
  return objects.filter((object, index) => !satisfies(live[index], object));
}

async function apply(api: TenantApi, objects: readonly JsonObject[]): Promise<void> {
  const failures: string[] = [];
  // In order, since an object may need an earlier one.
  for (const object of objects) {
    try {
      await api.apply(object, { force: true });
    } catch (error) {
      failures.push(describeFailure("apply", object, error));
      // Each further object would wait just as long.
      if (error instanceof KubernetesError && error.status === 0) break;
    }
  }
  if (failures.length > 0) throw new Error(failures.join("\n"));
}

/** No connection outlives a call. */
export function connectTenant(address: TenantAddress, connect = (to: TenantAddress) => new TenantApi(to)): Tenant {
  function withApi<Result>(work: (api: TenantApi) => Promise<Result>): Promise<Result> {
    const api = connect(address);
    return work(api).finally(() => api.close());
  }
  return {
    drifted: (objects) => withApi((api) => drifted(api, objects)),
    apply: (objects) => withApi((api) => apply(api, objects)),
  };
}
