import { configMap, manifestOf, org, setsOf } from "../apply/tenant.ts";

/** Each entry is one ConfigMap of its own name. */
export function catalogueOf(sim) {
  const { catalogue } = sim.api.admin;
  const manifest = (name, key = "value") => manifestOf(configMap(name, { key }));
  return {
    catalogue,
    manifest,
    add: (name, fields) => catalogue.create.mutate({ name, manifest: manifest(name), ...fields }),
    live: ({ id }, name) =>
      sim.tenant(id).objects.get({ apiVersion: "v1", kind: "ConfigMap", namespace: "default", name })?.data.key,
    choose: ({ name }, addons) => sim.api.clusters.update.mutate({ org, name, spec: { addons } }),
    async create(name, addons) {
      const cluster = await sim.api.clusters.create.mutate({ org, name, spec: { addons } });
      await sim.ready(name);
      return cluster;
    },
    async states({ name }) {
      const sets = Object.values(await setsOf(sim, { org, name }).sets());
      return Object.fromEntries(
        sets.flatMap(({ name, state }) => (name.startsWith("catalogue/") ? [[name, state]] : [])),
      );
    },
  };
}
