import { createAirfieldClient } from "@airfield/client";
import type { RevocationView } from "@airfield/domain";
import { eventually, tenantClient } from "@airfield/testkit";
import { answered, everyItem, kubeconfigOf, org, patience, type Site } from "./site.ts";
import { configMapsPath } from "./workload.ts";

export interface KeyHolder {
  watch: { ended: boolean };
  revoke(): Promise<unknown>;
  /** Undefined while none is on record. */
  revocation(): Promise<RevocationView["state"] | undefined>;
  /** Whatever access is left, in sentences. */
  remains(): Promise<string[]>;
}

/** Makes an API key, and opens a watch on Secrets with a kubeconfig of that key's. */
export async function holdWatch({ api, home }: Site, cluster: string, name: string): Promise<KeyHolder> {
  const { id, token } = await api.apiKeys.create.mutate({ org, name, role: "member" });
  const own = createAirfieldClient({ url: home.url, token });
  const client = tenantClient(await kubeconfigOf(own, cluster));
  const watch = await client.watch("/api/v1/secrets");
  return {
    watch,
    revoke: () => api.apiKeys.revoke.mutate({ org, id }),
    async revocation() {
      const all = await everyItem((page) => api.revocations.list.query({ org, cluster, ...page }));
      return all.find(({ subject }) => subject === `apikey:${name}`)?.state;
    },
    async remains() {
      const answer = await client.send("GET", configMapsPath).catch(() => undefined);
      return [
        ...(answer?.status === 200 ? [`The kubeconfig of the key ${name} still works.`] : []),
        ...(watch.ended ? [] : [`The watch of the key ${name} is still open.`]),
      ];
    },
  };
}

/** Nothing may remain at the moment that the revocation is first reported in force. */
export async function remainsOnceInForce(holder: KeyHolder): Promise<string[]> {
  const inForce = async (): Promise<boolean> => (await answered(holder.revocation)) === "inForce";
  await eventually(inForce, { ...patience, intervalMs: 100 });
  return holder.remains();
}
