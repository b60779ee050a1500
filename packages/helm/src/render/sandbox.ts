import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatBytes, mebibyte } from "@airfield/domain";
import { helmBinary } from "@airfield/local";
import { ChartError } from "../error.ts";
import type { ChartLimits } from "../limits.ts";

export interface HelmRun {
  /** Every user of the machine can read these. */
  args: string[];
  env?: Record<string, string>;
  stdin?: string;
  /** Helm finds each at `inputPath` of its index. */
  inputs: (Uint8Array | string)[];
}

export interface Confinement {
  limits: ChartLimits;
  /** Kills Helm, and its reason is thrown. */
  signal: AbortSignal;
}

/** Helm ended by itself, and said why. */
export class HelmRefusal extends Error {
  override readonly name = "HelmRefusal";
}

/** What Helm has reserved and not used when it starts. A limit on data alone lets one large allocation through. */
const reservedAddressBytes = 1250 * mebibyte;
const stderrBytes = 16 * 1024;
/** Not even root can make this folder, so Helm finds no plugin, repository or kubeconfig, and writes no cache. */
const nowhere = "/proc/nowhere";
const outOfMemory =
  /^(fatal error: .*(out of memory|cannot allocate|stack overflow)|runtime\/cgo: (pthread_create failed|out of memory))/m;

export function inputPath(index: number): string {
  return `/proc/self/fd/${3 + index}`;
}

/** It loses its name before it gets its content, so that not even a crash leaves that behind. */
async function namelessFile(content: Uint8Array | string, opened: FileHandle[]): Promise<void> {
  const path = join(tmpdir(), `airfield-${randomUUID()}`);
  const file = await open(path, "wx", 0o600);
  opened.push(file);
  await unlink(path);
  await file.writeFile(content);
}

function confinedCommand({ memoryBytes, renderMs }: ChartLimits): string[] {
  const script = [
    `ulimit -v ${Math.floor((reservedAddressBytes + memoryBytes) / 1024)}`,
    // The limit on processor time ends a Helm whose worker was killed.
    `ulimit -t ${2 * Math.ceil(renderMs / 1000) + 1}`,
    "ulimit -c 0",
    'exec "$@"',
  ];
  return ["-c", script.join(" && "), "sh", helmBinary()];
}

function environment({ memoryBytes }: ChartLimits): Record<string, string> {
  return {
    HOME: nowhere,
    GOMEMLIMIT: String(Math.floor(memoryBytes * 0.6)),
    // Each thread, and each of the C library's arenas, takes address space.
    GOMAXPROCS: "2",
    MALLOC_ARENA_MAX: "1",
  };
}

async function run({ args, env, stdin }: HelmRun, files: FileHandle[], confinement: Confinement): Promise<string> {
  const { limits, signal } = confinement;
  signal.throwIfAborted();
  const child = spawn("/bin/sh", [...confinedCommand(limits), ...args], {
    cwd: "/",
    env: { ...environment(limits), ...env },
    stdio: ["pipe", "pipe", "pipe", ...files.map(({ fd }) => fd)],
  });
  const kill = (): void => void child.kill("SIGKILL");
  const output: Buffer[] = [];
  let size = 0;
  let stderr = "";
  child.stdout?.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > limits.outputBytes) kill();
    else output.push(chunk);
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    // Warnings come first and may be many. The error is last, and starts with what matters.
    const all = stderr + text;
    const start = all.search(/^(Error: |fatal error: |runtime\/cgo: |panic: )/m);
    stderr = start < 0 ? all.slice(-stderrBytes) : all.slice(start, start + stderrBytes);
  });
  // Helm may end without reading it.
  child.stdin?.on("error", () => {}).end(stdin);
  signal.addEventListener("abort", kill);
  const [code, ended] = await once(child, "close").finally(() => signal.removeEventListener("abort", kill));

  signal.throwIfAborted();
  if (size > limits.outputBytes) throw new ChartError(`It renders to more than ${formatBytes(limits.outputBytes)}.`);
  if (code === 0) return Buffer.concat(output).toString();
  if (code === 1 && stderr.startsWith("Error: ")) throw new HelmRefusal(stderr.slice("Error: ".length).trim());
  if (code === 2 && outOfMemory.test(stderr)) {
    throw new ChartError(`Rendering it takes more than ${formatBytes(limits.memoryBytes)} of memory.`);
  }
  if (code === 2) throw new ChartError("Helm crashed while rendering it.");
  // What it wrote may quote the values, and this goes to the log.
  throw new Error(`${helmBinary()} is missing, or was killed: it ended with ${ended ?? code}.`);
}

/** Runs Helm within the limits, and with none of the worker's variables. Gives what it printed. */
export async function runHelm(helm: HelmRun, confinement: Confinement): Promise<string> {
  const files: FileHandle[] = [];
  try {
    for (const input of helm.inputs) await namelessFile(input, files);
    return await run(helm, files, confinement);
  } finally {
    await Promise.all(files.map((file) => file.close()));
  }
}
