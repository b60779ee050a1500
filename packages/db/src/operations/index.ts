import type { Connection } from "../client.ts";
import { TroubleRepository } from "./troubles.ts";

export interface OperationsRepositories {
  troubles: TroubleRepository;
}

export function operationsRepositories(connection: Connection): OperationsRepositories {
  return { troubles: new TroubleRepository(connection) };
}
