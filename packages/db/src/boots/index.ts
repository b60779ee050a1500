import type { Connection } from "../client.ts";
import { ShortageRepository } from "./shortages.ts";
import { BootRepository } from "./tickets.ts";

export type * from "./tickets.ts";

export interface BootRepositories {
  boots: BootRepository;
  shortages: ShortageRepository;
}

export function bootRepositories(connection: Connection): BootRepositories {
  return { boots: new BootRepository(connection), shortages: new ShortageRepository(connection) };
}
