import type { ComponentName } from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, findCluster } from "./find.ts";

export async function readComponentLogs(
  call: Call,
  input: ClusterRef & { component: ComponentName; tail: number },
): Promise<{ lines: string[] }> {
  const { id } = await findCluster(call, input, "member");
  return call.jobs.ask("readLogs", { clusterId: id, component: input.component, tailLines: input.tail });
}
