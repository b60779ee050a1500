import type { Connection } from "../client.ts";
import { LeaseRepository } from "../leases.ts";
import { ClusterRepository } from "./clusters.ts";
import { CredentialRepository } from "./credentials.ts";
import { DisruptionRepository } from "./disruptions.ts";
import { GrantRepository } from "./grants.ts";
import { HostnameRepository } from "./hostnames.ts";
import { IdempotencyRepository } from "./idempotency.ts";
import { RevocationRepository } from "./revocations.ts";
import { RotationRepository } from "./rotations.ts";
import { ScheduleRepository } from "./schedule.ts";
import { UpgradeRepository } from "./upgrades.ts";

export type * from "./clusters.ts";
export type * from "./credentials.ts";
export type * from "./grants.ts";
export type * from "./hostnames.ts";
export type * from "./revocations.ts";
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
  revocations: RevocationRepository;
  rotations: RotationRepository;
  schedule: ScheduleRepository;
  upgrades: UpgradeRepository;
}

export function clusterRepositories(connection: Connection): ClusterRepositories {
  return {
    clusters: new ClusterRepository(connection),
    credentials: new CredentialRepository(connection),
    disruptions: new DisruptionRepository(connection),
    grants: new GrantRepository(connection),
    hostnames: new HostnameRepository(connection),
    idempotency: new IdempotencyRepository(connection),
    leases: new LeaseRepository(connection, "reconcile"),
    revocations: new RevocationRepository(connection),
    rotations: new RotationRepository(connection),
    schedule: new ScheduleRepository(connection),
    upgrades: new UpgradeRepository(connection),
  };
}
