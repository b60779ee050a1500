import type { ClusterRecord, HostnameRecord } from "@airfield/db";
import type { Bundle, ClusterSpec, Observation, RuntimeCapacity } from "@airfield/domain";
import { Context } from "../engine/context.ts";
import type { Lease } from "../engine/lease.ts";
import type { ReconcilerServices } from "../ports.ts";
import { Vault } from "../tenant/vault.ts";
import type { WakerChoice } from "./steps/waker.ts";

export interface Address {
  /** With the addresses of this cluster. */
  capacity: RuntimeCapacity;
  port: number;
  /** Where its hostnames are routed, if they are. */
  router: { host: string; port: number } | null;
  /** Every name that is routed now, former ones included. */
  hostnames: string[];
  /** Former names whose grace period is over, and which no node holds. */
  expired: HostnameRecord[];
  endpoint: string;
  directEndpoint: string;
}

/** After a rollback the processes run as they last did. The endpoint still follows: it cannot stop a start. */
function specToRun({ spec, lastGoodSpec, generation, status }: ClusterRecord): ClusterSpec {
  const rolledBack = status.failedGeneration === generation && lastGoodSpec !== null;
  return rolledBack ? { ...lastGoodSpec, endpoint: spec.endpoint, sleep: spec.sleep, deletion: spec.deletion } : spec;
}

/** A pass that provisions, with what earlier steps have found for later ones. */
export class ClusterContext extends Context {
  readonly now = new Date();
  readonly spec: ClusterSpec;
  readonly vault: Vault;
  /** What is not retired because nodes depend on it. */
  readonly holds: string[] = [];
  address?: Address;
  /** For the certificates of a cluster that has no endpoint yet. */
  names?: { hostnames: string[]; address: string };
  waker?: WakerChoice;
  bundle?: Bundle;
  observation?: Observation;
  /** Whether this pass handed the runtime a new bundle. */
  bundleChanged = false;
  /** Why a leaf that should have been issued was not. */
  certificateProblem?: { reason: string; message: string };
  /** The error of a component that cannot start with this generation's settings. */
  startFailure?: string;

  constructor(services: ReconcilerServices, cluster: ClusterRecord, lease: Lease | undefined) {
    super(services, cluster, lease);
    this.spec = specToRun(cluster);
    this.vault = new Vault(cluster.id, services.keyring);
  }
}

/** For what a step's needs guarantee. */
export function found<Value>(value: Value | undefined | null, what: string): Value {
  if (value === undefined || value === null) throw new Error(`A step ran before ${what} was known.`);
  return value;
}
