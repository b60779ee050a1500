import type { Connection } from "../client.ts";
import { RolloutRepository } from "./rollouts.ts";

export type * from "./rollouts.ts";

export interface UpgradeRepositories {
  rollouts: RolloutRepository;
}

export function upgradeRepositories(connection: Connection): UpgradeRepositories {
  return { rollouts: new RolloutRepository(connection) };
}
