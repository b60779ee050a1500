import type { Client } from "../client.ts";
import { TroubleRepository } from "./troubles.ts";

export interface OperationsRepositories {
  troubles: TroubleRepository;
}

export function operationsRepositories(client: Client): OperationsRepositories {
  return { troubles: new TroubleRepository(client) };
}
