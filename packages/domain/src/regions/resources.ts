import { z } from "zod";
import type { ComponentName } from "../cluster.ts";

/** Of one process. A runtime that cannot confine processes ignores them. */
export interface ProcessResources {
  /** Reserved. There is no CPU limit: a throttled API server times out instead of slowing down. */
  cpuMillis: number;
  memoryMiB: number;
  memoryLimitMiB: number;
}

export type ControlPlaneResources = Record<ComponentName, ProcessResources>;

const memory = z.int().max(1024 * 1024);

/** Of one API server that runs as a pod. */
export const planResources = z.object({
  cpuMillis: z.int().min(10).max(256_000).describe("The CPU request, in thousandths of a core"),
  memoryMiB: memory.min(64).describe("The memory request"),
  memoryLimitMiB: memory.min(1024).describe("The memory limit"),
});

export const defaultResources: ProcessResources = { cpuMillis: 250, memoryMiB: 512, memoryLimitMiB: 2048 };

/** The other two cache the same objects as the API server, so they grow with it. */
export function controlPlaneResources(apiServer: ProcessResources): ControlPlaneResources {
  const share = (divisor: number): ProcessResources => ({
    cpuMillis: Math.ceil(apiServer.cpuMillis / divisor),
    memoryMiB: Math.ceil(apiServer.memoryMiB / divisor),
    memoryLimitMiB: Math.ceil(apiServer.memoryLimitMiB / divisor),
  });
  return { apiServer: share(1), controllerManager: share(4), scheduler: share(8) };
}
