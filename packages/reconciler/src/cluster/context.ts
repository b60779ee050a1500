import type { ClusterLife } from "@airfield/db";
import type { ClusterSpec } from "@airfield/domain";
import { Context } from "../engine/context.ts";
import type { Lease } from "../engine/lease.ts";
import type { Step, StepDefinition } from "../engine/step.ts";
import type { ReconcilerServices } from "../ports.ts";
import type { Facts } from "./facts.ts";
import { specInForce } from "./specs.ts";

export class ClusterContext extends Context {
  declare readonly cluster: ClusterLife;
  readonly facts: Facts;
  readonly now: Date;
  /** What is to run now, which is not always what was last asked for. */
  readonly spec: ClusterSpec;

  constructor(services: ReconcilerServices, facts: Facts, lease: Lease | undefined) {
    super(services, facts.cluster, lease);
    this.facts = facts;
    this.now = facts.now;
    this.spec = specInForce(facts.cluster);
  }
}

export type ClusterStep<Made = unknown> = Step<ClusterContext, Made>;

/** Gives `run` the types of what its needs make. */
export function step<Made, Needs extends Record<string, ClusterStep>>(
  definition: StepDefinition<ClusterContext, Made, Needs>,
): ClusterStep<Made> {
  return definition as ClusterStep<Made>;
}
