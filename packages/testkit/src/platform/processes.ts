import { connectSupervisor, type ProcessStatus } from "@airfield/local";

/** The supervisor's view of a cluster's processes, optionally of one binary. */
export async function processesOf(home: string, clusterId: string, binary = ""): Promise<ProcessStatus[]> {
  const group = await connectSupervisor(home).status(`cluster-${clusterId}`);
  return (group?.processes ?? []).filter(({ declaration }) => declaration.command.endsWith(binary));
}

export async function pidsOf(home: string, clusterId: string, binary = ""): Promise<(number | null)[]> {
  return (await processesOf(home, clusterId, binary)).map(({ pid }) => pid).sort();
}
