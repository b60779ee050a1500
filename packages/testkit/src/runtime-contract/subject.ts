import {
  type ComponentName,
  componentName,
  newId,
  type Observation,
  type OwnEndpoint,
  type RenderedRoute,
  type Rendering,
  type Runtime,
} from "@airfield/domain";
import { expect } from "vitest";
import type { TestEtcd } from "../etcd.ts";
import { eventually } from "../eventually.ts";
import { converge, endpointFor } from "./converge.ts";
import { createTenantAt, type Tenant } from "./tenant.ts";
import { startTraffic } from "./traffic.ts";

export const epoch = 5;

/** A runtime, and ways to look and act behind its back. */
export interface RuntimeUnderTest {
  runtime: Runtime;
  etcd: TestEtcd;
  /** Its proxies do not say when they have loaded a route, so one can be in effect a moment after it is settled. */
  routesLag?: boolean;
  /** It runs no real processes, so only what needs no traffic is checked. */
  inMemory?: boolean;
  /** Something that tells each running process of the component from any other, sorted. */
  instances(clusterId: string, component: ComponentName): Promise<string[]>;
  crash(instance: string): Promise<void>;
  /** Whatever still exists of the cluster. */
  leftovers(clusterId: string): Promise<string[]>;
}

/** A settled control plane that the contract's tests share. Each starts from `spec`, and leaves it settled at `spec`. */
export interface ControlPlane extends RuntimeUnderTest {
  tenant: Tenant;
  endpoint: OwnEndpoint;
  spec: object;
  /** What the runtime said before, at and after the first apply. */
  start: { before: Observation | undefined; applied: Observation; settled: Observation };
  rendering(changes?: object, route?: Partial<RenderedRoute>): Rendering;
  instancesOf(component: ComponentName): Promise<string[]>;
  everyInstance(): Promise<string[]>;
  /** Checks with real traffic. */
  inEffect(check: () => Promise<void>): Promise<void>;
  /** Sends traffic until the returned function is called, which checks that no request failed. */
  keepBusy(leastRounds?: number): () => Promise<void>;
}

export async function startControlPlane(subject: RuntimeUnderTest): Promise<ControlPlane> {
  const { runtime, etcd } = subject;
  const id = newId("c");
  const endpoint = await endpointFor(runtime, id, epoch);
  const tenant = await createTenantAt(id, endpoint, etcd.connection);
  const start = {
    before: await runtime.observe(id),
    applied: await runtime.apply(tenant.rendering(), epoch),
    settled: await converge(runtime, tenant.rendering(), epoch),
  };
  const instancesOf = (component: ComponentName): Promise<string[]> => subject.instances(id, component);
  const controlPlane: ControlPlane = {
    ...subject,
    tenant,
    endpoint,
    spec: {},
    start,
    rendering: (changes, route) => tenant.rendering({ ...controlPlane.spec, ...changes }, route),
    instancesOf,
    everyInstance: async () => (await Promise.all(componentName.options.map(instancesOf))).flat(),
    async inEffect(check) {
      if (!subject.inMemory) await (subject.routesLag ? eventually(check) : check());
    },
    keepBusy(leastRounds = 0) {
      const stop = subject.inMemory ? undefined : startTraffic(tenant);
      return async () => {
        if (stop === undefined) return;
        const { rounds, failures } = await stop();
        expect(failures).toEqual([]);
        expect(Math.min(...rounds)).toBeGreaterThanOrEqual(leastRounds);
      };
    },
  };
  return controlPlane;
}
