import { chmodSync, existsSync, globSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheDir, isRoot, runChecked } from "@airfield/local";
import pg from "pg";
import { unpackPackages, withApt } from "./debian.ts";
import { freePort, removeFolder, scratchFolder } from "./scratch.ts";
import { testService } from "./service.ts";

const tree = join(cacheDir(), "pgbouncer");

async function ensurePgBouncer(): Promise<void> {
  if (existsSync(tree)) return;
  await withApt("PgBouncer", async (apt) => {
    await unpackPackages(apt, ["pgbouncer", "libc-ares2", "libevent-2.1-7"], `${tree}.partial`);
    await runChecked("open PgBouncer to its user", "chmod", ["-R", "a+rX", `${tree}.partial`]);
    renameSync(`${tree}.partial`, tree);
  });
}

/** Debian's PgBouncer with its defaults, which pool sessions, in front of one database. */
export async function startPgBouncer(databaseUrl: string): Promise<{ url: string; close(): Promise<void> }> {
  const [port] = await Promise.all([freePort(), ensurePgBouncer()]);
  const [dir, url] = [scratchFolder("pgbouncer"), new URL(databaseUrl)];
  const settings = `[databases]
${url.pathname.slice(1)} = host=${url.hostname} port=${url.port} user=${url.username} password=${url.password}
[pgbouncer]
listen_addr = ${url.hostname}
listen_port = ${port}
unix_socket_dir =
auth_type = any
`;
  writeFileSync(join(dir, "pgbouncer.ini"), settings, { mode: 0o644 });
  chmodSync(dir, 0o755);
  url.port = String(port);
  const program = {
    command: join(tree, "usr/sbin/pgbouncer"),
    args: ["pgbouncer.ini"],
    cwd: dir,
    env: { LD_LIBRARY_PATH: globSync(`${tree}/usr/lib/*-linux-gnu`).join(":") },
    // It refuses to run as root.
    user: isRoot() ? { uid: 65534, gid: 65534 } : undefined,
  };
  const service = testService(program, async () => {
    const client = new pg.Client(url.href);
    await client.connect().then(() => client.end());
  });
  await service.start();
  return { url: url.href, close: () => service.stop().then(() => removeFolder(dir)) };
}
