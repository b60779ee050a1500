import { writeFileSync } from "node:fs";
import { homePath } from "@airfield/local";
import { etcdctl, eventsOf } from "../datastores/support.ts";
import { org } from "../support.ts";
import { storedUnder } from "./support.ts";

export const name = "shop";
export const ref = { org, name };

export async function backupsOf(sim, { id }, kind) {
  const { items } = await sim.api.backups.list.query({ org });
  return items.filter((backup) => backup.clusterId === id && backup.kind === kind);
}

export async function messagesOf(sim, cluster, wanted) {
  return (await eventsOf(sim, cluster)).flatMap(({ type, data }) => (type === wanted ? data.message : []));
}

/** Where the cluster's data is now, whether or not an API server runs on it. */
export async function put(sim, { id }, key, etcd = sim.etcd) {
  await etcdctl(etcd, "put", `${(await sim.core.store.placements.activeFor(id)).prefix}${key}`, "written");
}

export async function keysOf(sim, { id }) {
  return Object.keys(await storedUnder(sim.etcd, (await sim.core.store.placements.activeFor(id)).prefix));
}

/** Returns what mends it. */
export function breakBackups(sim) {
  const { services } = sim.workers()[0];
  const { backupFolder } = services;
  const blocker = `${homePath(sim.home, "backups")}.blocked`;
  writeFileSync(blocker, "");
  services.backupFolder = `${blocker}/below`;
  return () => Object.assign(services, { backupFolder });
}
