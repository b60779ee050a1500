import { join } from "node:path";
import { writePrivateFile } from "../machine/files.ts";
import { loopback } from "../machine/ports.ts";
import { runChecked, toolBinary } from "../toolchain/index.ts";
import type { Program } from "./program.ts";

export interface ValkeyInstance {
  dir: string;
  port: number;
  password: string;
}

const configName = "valkey.conf";

export function configureValkey({ dir, password }: ValkeyInstance): void {
  // Queues hold only hints, so nothing is saved; but BullMQ breaks if single keys are evicted.
  const lines = [`requirepass ${password}`, 'save ""', "appendonly no", "maxmemory-policy noeviction"];
  writePrivateFile(join(dir, configName), `${lines.join("\n")}\n`);
}

export function valkeyProgram({ dir, port }: ValkeyInstance): Program {
  return {
    command: toolBinary("valkey-server"),
    args: [join(dir, configName), "--bind", loopback, "--port", String(port), "--set-proc-title", "no"],
    env: {},
    cwd: dir,
    readiness: { kind: "tcp", host: loopback, port },
  };
}

export function valkeyUrl({ port, password }: ValkeyInstance): string {
  return `redis://:${encodeURIComponent(password)}@${loopback}:${port}`;
}

export async function pingValkey({ port, password }: ValkeyInstance): Promise<void> {
  const args = ["-e", "-h", loopback, "-p", String(port), "PING"];
  await runChecked("ping Valkey", toolBinary("valkey-cli"), args, {
    env: { REDISCLI_AUTH: password },
    timeout: 10_000,
  });
}
