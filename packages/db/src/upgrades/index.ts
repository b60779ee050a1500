import type { Connection } from "../client.ts";
import { DeprecatedApiRepository } from "./deprecated-apis.ts";
import { RolloutRepository } from "./rollouts.ts";

export type * from "./rollouts.ts";

export interface UpgradeRepositories {
  rollouts: RolloutRepository;
  deprecatedApis: DeprecatedApiRepository;
}

export function upgradeRepositories(connection: Connection): UpgradeRepositories {
  return { rollouts: new RolloutRepository(connection), deprecatedApis: new DeprecatedApiRepository(connection) };
}
