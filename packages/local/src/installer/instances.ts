import { type Home, portOf } from "../home/home.ts";
import { homePath } from "../home/layout.ts";
import type { HomeSecrets } from "../home/secrets.ts";
import type { EtcdInstance } from "./etcd.ts";
import type { PostgresInstance } from "./postgres.ts";
import type { ValkeyInstance } from "./valkey.ts";

export function postgresOf(home: Home, secrets: HomeSecrets): PostgresInstance {
  return { dir: homePath(home.dir, "postgres"), port: portOf(home, "postgres"), password: secrets.postgres };
}

export function valkeyOf(home: Home, secrets: HomeSecrets): ValkeyInstance {
  return { dir: homePath(home.dir, "valkey"), port: portOf(home, "valkey"), password: secrets.valkey };
}

export function etcdOf(home: Home): EtcdInstance {
  return { dir: homePath(home.dir, "etcd"), port: portOf(home, "etcd"), peerPort: portOf(home, "etcdPeer") };
}
