import type { TenantNames } from "@airfield/domain";
import type { EtcdClient } from "./client.ts";
import { tolerate } from "./failure.ts";
import { rangeOf } from "./keys.ts";

const exists = tolerate(/name already exists/);
const missing = tolerate(/name not found/);

/** Safe to repeat. The user has no password: it is whoever shows a certificate with its name. */
export async function createTenant(admin: EtcdClient, { prefix, user, role }: TenantNames): Promise<void> {
  const perm = { permType: "Readwrite", ...rangeOf(prefix) } as const;
  await admin.call((etcd) => etcd.auth.roleAdd({ name: role }).catch(exists));
  await admin.call((etcd) => etcd.auth.roleGrantPermission({ name: role, perm }));
  await admin.call((etcd) => etcd.auth.userAdd({ name: user, options: { no_password: true } }).catch(exists));
  await admin.call((etcd) => etcd.auth.userGrantRole({ user, role }));
}

export async function deleteUser(admin: EtcdClient, name: string): Promise<void> {
  await admin.call((etcd) => etcd.auth.userDelete({ name }).catch(missing));
}

export async function deleteRole(admin: EtcdClient, role: string): Promise<void> {
  await admin.call((etcd) => etcd.auth.roleDelete({ role }).catch(missing));
}

export async function listAccounts(admin: EtcdClient): Promise<{ users: string[]; roles: string[] }> {
  const { users } = await admin.call((etcd) => etcd.auth.userList());
  const { roles } = await admin.call((etcd) => etcd.auth.roleList());
  return { users, roles };
}
