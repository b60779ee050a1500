import { z } from "zod";
import { type EtcdInstance, etcdctl } from "../installer/etcd.ts";
import { type PostgresInstance, postgresClientEnvironment } from "../installer/postgres.ts";
import { checkedOutput, runChecked, toolBinary } from "../toolchain/index.ts";

export function runPostgresTool(
  postgres: PostgresInstance,
  purpose: string,
  tool: "psql" | "pg_dump" | "pg_restore",
  args: string[],
  signal?: AbortSignal,
): Promise<string> {
  const env = { ...postgresClientEnvironment(postgres), PGCONNECT_TIMEOUT: "10" };
  return runChecked(purpose, toolBinary(tool), ["--no-password", ...args], { env, signal });
}

/** Several statements run as one transaction. */
export async function runSql(
  postgres: PostgresInstance,
  purpose: string,
  sql: string,
  signal?: AbortSignal,
): Promise<string> {
  return (await runPostgresTool(postgres, purpose, "psql", ["--no-psqlrc", "-At", "-c", sql], signal)).trim();
}

export async function runEtcdctl(
  etcd: EtcdInstance,
  purpose: string,
  args: string[],
  signal?: AbortSignal,
): Promise<string> {
  return checkedOutput(purpose, await etcdctl(etcd, args, { signal }));
}

export async function etcdRevision(etcd: EtcdInstance): Promise<number> {
  const answer = await runEtcdctl(etcd, "read etcd's revision", ["get", "health", "-w", "json"]);
  return z.object({ header: z.object({ revision: z.int() }) }).parse(JSON.parse(answer)).header.revision;
}
