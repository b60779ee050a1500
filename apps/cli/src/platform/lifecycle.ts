import { setTimeout as sleep } from "node:timers/promises";
import type { UpResult } from "@airfield/local";
import type { Command } from "commander";
import { environment } from "../environment.ts";
import {
  blamingInterruption,
  currentHome,
  details,
  interruption,
  leaf,
  print,
  progress,
  RefusedInput,
} from "../frame/index.ts";

interface UpFlags {
  detach?: boolean;
  port?: string;
}

// A supervisor that was killed is back within seconds; one that stays away was ended by `airfield down`.
const absenceSeconds = 10;

export function welcome({ url, home, operatorEmail, setupUrl }: UpResult, nextStep: string): string {
  const lines = ["Airfield is running.", details({ Portal: url, Operator: operatorEmail, Home: home })];
  if (setupUrl) lines.push(`Set the operator's password with this one-time link:\n  ${setupUrl}`);
  return [...lines, nextStep].join("\n\n");
}

async function chosenPort({ port }: UpFlags): Promise<number | undefined> {
  const { portText } = await import("@airfield/local");
  const parsed = portText.optional().safeParse(port);
  if (parsed.success) return parsed.data;
  throw new RefusedInput(`--port: ${JSON.stringify(port)} is not accepted. ${parsed.error.issues[0]?.message}`);
}

async function start(flags: UpFlags, command: Command, signal?: AbortSignal): Promise<void> {
  const { up } = await import("@airfield/local");
  const result = await up({
    dir: await currentHome(),
    environment,
    port: await chosenPort(flags),
    report: progress,
    signal,
  });
  await print(command, result, () =>
    welcome(result, "Create a cluster in the portal, or with: airfield cluster create NAME --wait"),
  );
}

async function runInForeground(flags: UpFlags, command: Command): Promise<void> {
  const signal = interruption("Interrupted before Airfield was ready.");
  const { connectSupervisor, down } = await import("@airfield/local");
  const dir = await currentHome();
  try {
    await start(flags, command, signal).catch(blamingInterruption(signal));
    progress("\nPress Ctrl-C to stop everything. To run in the background, use airfield up --detach.");
    const supervisor = connectSupervisor(dir);
    for (let absent = 0; absent < absenceSeconds && (await sleep(1000, true, { signal }).catch(() => false)); ) {
      absent = (await supervisor.pid()) === undefined ? absent + 1 : 0;
    }
  } finally {
    if (signal.aborted) {
      progress("Stopping the clusters and the services");
      await down(dir, progress);
    }
  }
  progress("Airfield has stopped.");
}

export function addLifecycleCommands(program: Command): void {
  leaf(program, "up", "Start Airfield on this machine", ["airfield up", "airfield up --detach --port 8080"])
    .option("--detach", "return once it is ready, and leave it running")
    .option("--port <number>", "the portal's port, from now on (default: a free one)")
    .action((flags: UpFlags, command: Command) => (flags.detach ? start : runInForeground)(flags, command));

  leaf(program, "down", "Stop the clusters and the services, and keep their data", ["airfield down"]).action(
    async (_flags: object, command: Command) => {
      const { down, platformStatus } = await import("@airfield/local");
      const dir = await currentHome();
      await down(dir, progress);
      await print(command, await platformStatus(dir), () => "Airfield is stopped. Start it with airfield up.");
    },
  );
}
