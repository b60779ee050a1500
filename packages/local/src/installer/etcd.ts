import { type DatastoreConnection, isStaleAuthRefusal, staleAuthTries } from "@airfield/domain";
import { loopback } from "../machine/ports.ts";
import { checkedOutput, type RunResult, runProgram, toolBinary } from "../toolchain/index.ts";
import { etcdDataDir, etcdKeyFiles, readEtcdKey } from "./etcd-certificates.ts";
import type { Program } from "./program.ts";

export interface EtcdInstance {
  dir: string;
  port: number;
  peerPort: number;
}

function url(port: number): string {
  return `https://${loopback}:${port}`;
}

const healthArgs = ["get", "health"];

function healthCheck(instance: EtcdInstance): Pick<Program, "command" | "args" | "env"> {
  return { command: toolBinary("etcdctl"), args: healthArgs, env: etcdClientEnvironment(instance) };
}

/** What etcd and a restore of its snapshot have to agree on. */
export function etcdMemberFlags({ dir, peerPort }: EtcdInstance): Record<string, string> {
  return {
    name: "local",
    "data-dir": etcdDataDir(dir),
    "initial-advertise-peer-urls": url(peerPort),
    "initial-cluster": `local=${url(peerPort)}`,
  };
}

/** `overrides` replaces flags, named without their dashes. */
export function etcdProgram(instance: EtcdInstance, overrides: Record<string, string> = {}): Program {
  const { dir, port, peerPort } = instance;
  const member = etcdKeyFiles(dir, "member");
  const flags = {
    ...etcdMemberFlags(instance),
    "listen-client-urls": url(port),
    "advertise-client-urls": url(port),
    "cert-file": member.certificate,
    "key-file": member.privateKey,
    "trusted-ca-file": etcdKeyFiles(dir, "client-ca").certificate,
    "client-cert-auth": true,
    "listen-peer-urls": url(peerPort),
    "peer-cert-file": member.certificate,
    "peer-key-file": member.privateKey,
    "peer-trusted-ca-file": etcdKeyFiles(dir, "member-ca").certificate,
    "peer-client-cert-auth": true,
    // The gateway would call etcd with the member's certificate instead of the caller's.
    "enable-grpc-gateway": false,
    // Tenants may not compact a shared store, so it does so itself.
    "auto-compaction-mode": "periodic",
    "auto-compaction-retention": "5m",
    "quota-backend-bytes": 8 * 1024 ** 3,
    logger: "zap",
    ...overrides,
  };
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  return {
    command: toolBinary("etcd"),
    args,
    env: {},
    cwd: dir,
    readiness: { kind: "exec", ...healthCheck(instance) },
  };
}

export function etcdClientEnvironment({ dir, port }: EtcdInstance): Record<string, string> {
  const admin = etcdKeyFiles(dir, "admin");
  return {
    ETCDCTL_API: "3",
    ETCDCTL_ENDPOINTS: url(port),
    ETCDCTL_CACERT: etcdKeyFiles(dir, "member-ca").certificate,
    ETCDCTL_CERT: admin.certificate,
    ETCDCTL_KEY: admin.privateKey,
  };
}

export function etcdConnection({ dir, port }: EtcdInstance): DatastoreConnection {
  const admin = readEtcdKey(dir, "admin");
  const signer = readEtcdKey(dir, "client-ca");
  return {
    endpoints: [url(port)],
    caCertificate: readEtcdKey(dir, "member-ca").certificate,
    adminCertificate: admin.certificate,
    adminKey: admin.privateKey,
    signerCertificate: signer.certificate,
    signerKey: signer.privateKey,
  };
}

/** Runs etcdctl as the store's admin. */
export async function etcdctl(
  instance: EtcdInstance,
  args: string[],
  options: { timeout?: number; signal?: AbortSignal | undefined } = {},
): Promise<RunResult> {
  for (let tries = 1; ; tries++) {
    const result = await runProgram(toolBinary("etcdctl"), args, { ...options, env: etcdClientEnvironment(instance) });
    if (result.code === 0 || !isStaleAuthRefusal(result.stderr) || tries === staleAuthTries) return result;
  }
}

export async function pingEtcd(instance: EtcdInstance): Promise<void> {
  checkedOutput("read from etcd", await etcdctl(instance, healthArgs, { timeout: 15_000 }));
}

/** Safe to repeat. Until this has run, any certificate that the store trusts can read every key. */
export async function enableEtcdAuthentication(instance: EtcdInstance): Promise<void> {
  const patiently = (...args: string[]): Promise<RunResult> =>
    etcdctl(instance, ["--command-timeout=30s", ...args], { timeout: 60_000 });
  if ((await patiently("user", "get", "root")).code !== 0) {
    checkedOutput("add etcd's root user", await patiently("user", "add", "root", "--no-password"));
  }
  // This also makes and grants the root role.
  checkedOutput("turn on etcd's authentication", await patiently("auth", "enable"));
}
