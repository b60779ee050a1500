import type {
  ComponentName,
  ComponentObservation,
  Observation,
  OwnEndpoint,
  Rendering,
  Runtime,
} from "@airfield/domain";
import { eventually } from "../eventually.ts";

const timeoutMs = 120_000;

/** Drives a runtime as the worker does. It never polls, so a change that `watch` fails to report fails the test. */
export async function converge(
  runtime: Runtime,
  rendering: Rendering,
  epoch: number,
  isDone: (observation: Observation) => boolean = ({ settled }) => settled,
): Promise<Observation> {
  const watching = new AbortController();
  const deadline = AbortSignal.timeout(timeoutMs);
  let woken = Promise.withResolvers<void>();
  runtime.watch(
    (clusterId) => (clusterId ?? rendering.clusterId) === rendering.clusterId && woken.resolve(),
    watching.signal,
  );
  deadline.addEventListener("abort", () => woken.resolve());
  try {
    for (;;) {
      woken = Promise.withResolvers();
      let seen = await runtime.observe(rendering.clusterId);
      if (seen?.hash !== rendering.hash || seen.applyNeeded) seen = await runtime.apply(rendering, epoch);
      if (isDone(seen)) return seen;
      await woken.promise;
      if (deadline.aborted) throw new Error(`Not there after ${timeoutMs} ms: ${JSON.stringify(seen, null, 2)}`);
    }
  } finally {
    watching.abort();
  }
}

/** Where a new cluster will be reached, on either kind of runtime. */
export async function endpointFor(runtime: Runtime, clusterId: string, epoch: number): Promise<OwnEndpoint> {
  const { endpoints } = runtime;
  if (endpoints === undefined) {
    const { address, clusterPorts, internal, sharedPort } = await runtime.capacity();
    return { address, port: clusterPorts.first, internal, router: { host: address, port: sharedPort } };
  }
  await endpoints.reserve(clusterId, epoch, { allowedCidrs: [] });
  return eventually(async () => {
    const found = await endpoints.find(clusterId);
    if (found?.state !== "ready") throw new Error(found?.message ?? "The reservation has gone.");
    return found;
  });
}

export function componentOf(
  observation: Observation | undefined,
  name: ComponentName,
): ComponentObservation | undefined {
  return observation?.components.find(({ component }) => component === name);
}

/** With a flag that no check has seen, as when a component rejects what Airfield let through. */
export function withArgument(rendering: Rendering, component: ComponentName, argument: string): Rendering {
  const processes = rendering.processes.map((each) =>
    each.component === component
      ? { ...each, args: [...each.args, argument], revision: each.revision + argument }
      : each,
  );
  return { ...rendering, processes, hash: rendering.hash + component + argument };
}

export function withPrimerArgument(rendering: Rendering, argument: string): Rendering {
  const processes = rendering.processes.map(({ primer, ...each }) =>
    primer ? { ...each, primer: { key: primer.key + argument, args: [...primer.args, argument] } } : each,
  );
  return { ...rendering, processes, hash: rendering.hash + argument };
}
