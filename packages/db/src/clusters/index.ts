import type { Client } from "../client.ts";
import { ClusterRepository } from "./clusters.ts";
import { CredentialRepository } from "./credentials.ts";
import { DisruptionRepository } from "./disruptions.ts";
import { GrantRepository } from "./grants.ts";
import { HostnameRepository } from "./hostnames.ts";
import { IdempotencyRepository } from "./idempotency.ts";
import { LeaseRepository } from "./leases.ts";
import { RotationRepository } from "./rotations.ts";
import { ScheduleRepository } from "./schedule.ts";

export type * from "./clusters.ts";
export type * from "./credentials.ts";
export type * from "./grants.ts";
export type * from "./hostnames.ts";
export type * from "./rotations.ts";
export type * from "./schedule.ts";

export interface ClusterRepositories {
  clusters: ClusterRepository;
  credentials: CredentialRepository;
  disruptions: DisruptionRepository;
  grants: GrantRepository;
  hostnames: HostnameRepository;
  idempotency: IdempotencyRepository;
  leases: LeaseRepository;
  rotations: RotationRepository;
  schedule: ScheduleRepository;
}

export function clusterRepositories(client: Client): ClusterRepositories {
  return {
    clusters: new ClusterRepository(client),
    credentials: new CredentialRepository(client),
    disruptions: new DisruptionRepository(client),
    grants: new GrantRepository(client),
    hostnames: new HostnameRepository(client),
    idempotency: new IdempotencyRepository(client),
    leases: new LeaseRepository(client),
    rotations: new RotationRepository(client),
    schedule: new ScheduleRepository(client),
  };
}
