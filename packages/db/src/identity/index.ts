import type { Client } from "../client.ts";
import { OrganizationRepository } from "./organizations.ts";

export type * from "./organizations.ts";

export interface IdentityRepositories {
  organizations: OrganizationRepository;
}

export function identityRepositories(client: Client): IdentityRepositories {
  return { organizations: new OrganizationRepository(client) };
}
