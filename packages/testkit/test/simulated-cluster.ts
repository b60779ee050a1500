import { simulate } from "../src/simulation/index.ts";

export const org = "default";
export const name = "shop";
export const ref = { org, name };

export async function withCluster(spec = {}, options = {}) {
  const logged = [];
  const logTo = { write: (line) => logged.push(JSON.parse(line)) };
  const sim = await simulate({ logTo, ...options, settings: { AIRFIELD_LOG_LEVEL: "warn", ...options.settings } });
  const { id } = await sim.api.clusters.create.mutate({ ...ref, spec });
  await sim.ready(name);
  const status = async () => (await sim.api.clusters.get.query(ref)).status;
  return { sim, api: sim.api, id, status, logged };
}
