import type { Client } from "../client.ts";
import { SleeperRepository } from "./sleepers.ts";
import { WakerPortRepository } from "./waker-ports.ts";

export * from "./changes.ts";
export type * from "./waker-ports.ts";

export interface SleepRepositories {
  sleepers: SleeperRepository;
  wakerPorts: WakerPortRepository;
}

export function sleepRepositories(client: Client): SleepRepositories {
  return { sleepers: new SleeperRepository(client), wakerPorts: new WakerPortRepository(client) };
}
