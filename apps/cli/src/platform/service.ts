import type { ServiceName } from "@airfield/local";
import type { Command } from "commander";
import { currentHome, group, leaf, print, progress, RefusedInput, wholeNumber } from "../frame/index.ts";
import { serviceState } from "./inspection.ts";

const stores = ["postgres", "valkey", "etcd"] as const;

function oneOf<Name extends string>(names: readonly Name[], text: string): Name {
  const name = names.find((candidate) => candidate === text);
  if (name) return name;
  throw new RefusedInput(`service: ${JSON.stringify(text)} is not accepted here. Use one of ${names.join(", ")}.`);
}

async function serviceNamed(text: string): Promise<ServiceName> {
  return oneOf((await import("@airfield/local/home")).serviceNames, text);
}

type Action = (text: string, flags: object, command: Command) => Promise<void>;

function switchWith(action: "startService" | "stopService"): Action {
  return async (text, _flags, command) => {
    const [local, name, dir] = await Promise.all([import("@airfield/local"), serviceNamed(text), currentHome()]);
    await local[action](dir, name, progress);
    const service = (await local.platformStatus(dir)).services.find((candidate) => candidate.name === name);
    await print(command, service, () => (service ? `${name} is ${serviceState(service)}.` : ""));
  };
}

export function addServiceCommands(program: Command): void {
  const service = group(program, "service", "Control one of postgres, valkey, etcd, router, worker and web");

  leaf(service, "stop <service>", "Stop a service until it is started, or the next up", [
    "airfield service stop etcd",
  ]).action(switchWith("stopService"));

  leaf(service, "start <service>", "Start a service, and wait until it is ready", [
    "airfield service start etcd",
  ]).action(switchWith("startService"));

  leaf(service, "env <service>", "Print the variables that connect a client to a store as its admin", [
    "airfield service env etcd",
    "airfield service env postgres",
  ]).action(async (text: string, _flags: object, command: Command) => {
    const { serviceEnvironment } = await import("@airfield/local");
    const variables = serviceEnvironment(await currentHome(), oneOf(stores, text));
    await print(command, variables, () => JSON.stringify(variables, null, 2));
  });

  leaf(service, "logs <service>", "Print the end of a service's log", ["airfield service logs worker --tail 50"])
    .option("--tail <lines>", "how many lines", wholeNumber, 200)
    .action(async (text: string, { tail }: { tail: number }, command: Command) => {
      const { maxTailLines, serviceLogs } = await import("@airfield/local");
      if (tail > maxTailLines) throw new RefusedInput(`--tail: Ask for at most ${maxTailLines} lines.`);
      const lines = await serviceLogs(await currentHome(), await serviceNamed(text), tail, progress);
      await print(command, { lines }, () => lines.join("\n"));
    });
}
