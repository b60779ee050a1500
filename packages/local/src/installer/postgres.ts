import { chownSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { postgresDataDir } from "../home/layout.ts";
import { makePrivateFolder } from "../machine/files.ts";
import { loopback } from "../machine/ports.ts";
import { isRoot, runChecked, runProgram, toolBinary } from "../toolchain/index.ts";
import type { Program } from "./program.ts";

export interface PostgresInstance {
  dir: string;
  port: number;
  password: string;
}

const name = "airfield";

// Postgres refuses to run as root.
const account = isRoot() ? { uid: 65534, gid: 65534 } : undefined;

// A process enters its folder before it drops root. By this name Postgres then reaches its data, and nothing else,
// under parents that it may not enter, such as /root.
const ownFolder = "/proc/self/cwd";

/** Fails with a remedy when the user that runs Postgres cannot reach its binaries. */
export async function checkPostgresRuns(): Promise<void> {
  const binary = toolBinary("postgres");
  const result = await runProgram(binary, ["--version"], { ...account, cwd: "/", env: {} }).catch(() => undefined);
  if (result?.code === 0) return;
  throw new Error(
    account
      ? `Under root, Postgres runs as user ${account.uid}, who cannot run ${binary}. ` +
          "Set AIRFIELD_CACHE to a folder that every user can read, such as /var/cache/airfield."
      : `${binary} does not run. Delete the folder above its "bin", and Airfield will install it again.`,
  );
}

/** Makes the data folder unless it exists. It is built aside, so that it is either whole or absent. */
export async function initialisePostgres({ dir, password }: PostgresInstance): Promise<void> {
  if (existsSync(postgresDataDir(dir))) return;
  await checkPostgresRuns();
  const draft = join(dir, "data.new");
  rmSync(draft, { recursive: true, force: true });
  makePrivateFolder(draft);
  if (account) chownSync(draft, account.uid, account.gid);
  const options = { ...account, cwd: draft, env: {} };
  const locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"];
  const initArgs = ["-D", ownFolder, `--username=${name}`, "--auth=reject", "--no-instructions", ...locale];
  await runChecked("create the Postgres data folder", toolBinary("initdb"), initArgs, options);
  const singleUser = ["--single", "-D", ownFolder, "-c", "exit_on_error=on", "-c", "log_min_error_statement=panic"];
  await runChecked("create the database", toolBinary("postgres"), [...singleUser, "postgres"], {
    ...options,
    stdin: `ALTER ROLE ${name} PASSWORD '${password.replaceAll("'", "''")}'\nCREATE DATABASE ${name}\n`,
  });
  writeFileSync(join(draft, "pg_hba.conf"), `host all all ${loopback}/32 scram-sha-256\n`, { flush: true });
  renameSync(draft, postgresDataDir(dir));
}

export function postgresProgram({ dir, port }: PostgresInstance): Program {
  const settings = {
    listen_addresses: loopback,
    port,
    unix_socket_directories: "",
    max_connections: 200,
    timezone: "UTC",
    log_timezone: "UTC",
    log_checkpoints: "off",
  };
  return {
    command: toolBinary("postgres"),
    args: ["-D", ownFolder, ...Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${value}`])],
    env: {},
    cwd: postgresDataDir(dir),
    user: account,
    readiness: {
      kind: "exec",
      command: toolBinary("pg_isready"),
      args: ["-h", loopback, "-p", String(port), "-U", name, "-d", name],
    },
    stopGraceMs: 60_000,
    // On SIGTERM it would wait for every client to leave.
    stopSignal: "SIGINT",
  };
}

export function postgresUrl({ port, password }: PostgresInstance): string {
  return `postgresql://${name}:${encodeURIComponent(password)}@${loopback}:${port}/${name}`;
}

export function postgresClientEnvironment({ port, password }: PostgresInstance): Record<string, string> {
  return { PGHOST: loopback, PGPORT: String(port), PGUSER: name, PGPASSWORD: password, PGDATABASE: name };
}

export async function pingPostgres(instance: PostgresInstance): Promise<void> {
  const options = { env: postgresClientEnvironment(instance), timeout: 10_000 };
  await runChecked("query Postgres", toolBinary("psql"), ["--no-psqlrc", "--no-password", "-c", "SELECT 1"], options);
}
