import { readdirSync } from "node:fs";
import { join } from "node:path";
import { homePath } from "@airfield/local";
import { eventually } from "@airfield/testkit";
import { expect } from "vitest";
import { etcdctl, inStore } from "../datastores/support.ts";
import { untilAsleep } from "../sleep/support.ts";
import { org, statusOf } from "../support.ts";

export const briskChecks = { AIRFIELD_DATASTORE_CHECK_INTERVAL: "1s" };

export function untilBackup(platform, id, state = "completed") {
  return eventually(async () => {
    const backup = await platform.api.backups.get.query({ org, id });
    expect(backup.state, backup.message).toBe(state);
    return backup;
  });
}

export async function backUp(platform, name) {
  return untilBackup(platform, (await platform.api.backups.create.mutate({ org, name })).id);
}

/** Waits for the end of the cluster's restore or move, and gives its status then. */
export async function untilEnded(platform, name, phase = "succeeded") {
  const status = await eventually(async () => {
    const seen = await statusOf(platform, name);
    if (seen.transfer.finishedAt === null) throw new Error(`It has not ended: ${JSON.stringify(seen, null, 1)}`);
    return seen;
  });
  expect(status.transfer.phase, status.transfer.message).toBe(phase);
  return status;
}

export async function restore(platform, name, backupId, phase = "succeeded") {
  await platform.api.backups.restore.mutate({ org, name, backupId });
  return untilEnded(platform, name, phase);
}

export function filesOfBackup({ home }, id) {
  const folder = homePath(home, "backups");
  return readdirSync(folder).flatMap((name) => (name.includes(id) ? [join(folder, name)] : []));
}

export async function prefixOf(platform, name) {
  return (await statusOf(platform, name)).datastore.prefix;
}

/** What etcdctl finds under a prefix, by the rest of the key. */
export async function storedUnder(etcd, prefix) {
  const { kvs = [] } = JSON.parse((await etcdctl(etcd, "get", prefix, "--prefix", "-w", "json")).join(""));
  const decode = (base64 = "") => Buffer.from(base64, "base64").toString("latin1");
  const entryOf = ({ key, value, lease, mod_revision: revision }) => [
    decode(key).slice(prefix.length),
    { value: decode(value), leased: Boolean(lease), revision },
  ];
  return Object.fromEntries(kvs.map(entryOf));
}

export async function valuesUnder(etcd, prefix) {
  return Object.fromEntries(Object.entries(await storedUnder(etcd, prefix)).map(([key, { value }]) => [key, value]));
}

export async function revisionOf(etcd) {
  return JSON.parse((await etcdctl(etcd, "get", "/", "-w", "json")).join("")).header.revision;
}

/** A cluster that sleeps, so that the test is the only writer under its prefix. */
export async function createQuietCluster(platform, name, data = {}, spec = {}) {
  await platform.api.clusters.create.mutate({ org, name, spec, asleep: true });
  const { id, status } = await untilAsleep(platform, name);
  for (const [key, value] of Object.entries(data))
    await etcdctl(platform.etcd, "put", status.datastore.prefix + key, value);
  return { id, prefix: status.datastore.prefix };
}

/** Waits until the store has the users, roles and keys of these prefixes only. */
export function untilOnly(etcd, prefixes) {
  const strays = async () =>
    (await inStore(etcd)).filter((thing) => !prefixes.some((prefix) => thing.includes(prefix.replaceAll("/", ""))));
  return eventually(async () => expect(await strays()).toEqual([]));
}

export async function rightsOf(etcd, prefix) {
  const [answer] = await etcdctl(etcd, "role", "get", prefix.replaceAll("/", ""), "-w", "json");
  return JSON.parse(answer).perm.map(({ permType }) => (permType === 2 ? "read and write" : "read"));
}
