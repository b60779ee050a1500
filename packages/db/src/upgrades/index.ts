import type { Client } from "../client.ts";
import { RolloutRepository } from "./rollouts.ts";

export type * from "./rollouts.ts";

export interface UpgradeRepositories {
  rollouts: RolloutRepository;
}

export function upgradeRepositories(client: Client): UpgradeRepositories {
  return { rollouts: new RolloutRepository(client) };
}
