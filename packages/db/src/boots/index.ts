import type { Client } from "../client.ts";
import { ShortageRepository } from "./shortages.ts";
import { BootRepository } from "./tickets.ts";

export type * from "./tickets.ts";

export interface BootRepositories {
  boots: BootRepository;
  shortages: ShortageRepository;
}

export function bootRepositories(client: Client): BootRepositories {
  return { boots: new BootRepository(client), shortages: new ShortageRepository(client) };
}
