import { errorMessage, type JsonObject } from "@airfield/domain";
import type { TenantAddress } from "./connection.ts";
import { satisfies } from "./drift.ts";
import type { ObjectClient } from "./object-client.ts";

export interface Tenant {
  /** Those of the objects that are missing or differ. Only reads. */
  drifted(objects: readonly JsonObject[]): Promise<JsonObject[]>;
  /** Server-side apply, taking over conflicting fields. One refused object does not stop the others. */
  apply(objects: readonly JsonObject[]): Promise<void>;
}

/** The client library is slow to import, so that happens on first use. Call this to have it happen sooner. */
export async function preloadKubernetesClient(): Promise<void> {
  await import("./object-client.ts");
}

/** No connection outlives a call. */
export function connectTenant(address: TenantAddress): Tenant {
  return {
    drifted: (objects) =>
      withClient(address, async (client) => {
        const live = await Promise.all(objects.map((object) => client.read(object)));
        return objects.filter((object, index) => !satisfies(live[index], object));
      }),
    apply: (objects) =>
      withClient(address, async (client) => {
        const failures: string[] = [];
        // In order, since an object may need an earlier one.
        for (const object of objects) await client.apply(object).catch((error) => failures.push(errorMessage(error)));
        if (failures.length > 0) throw new Error(failures.join("\n"));
      }),
  };
}

async function withClient<Result>(
  address: TenantAddress,
  work: (client: ObjectClient) => Promise<Result>,
): Promise<Result> {
  const { openObjectClient } = await import("./object-client.ts");
  const client = openObjectClient(address);
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}
