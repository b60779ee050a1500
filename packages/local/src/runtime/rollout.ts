import {
  type ComponentName,
  componentName,
  decidePriming,
  needsRescue,
  type WantedComponent,
  wantedComponent,
} from "@airfield/domain";
import { z } from "zod";
import type { ProcessStatus } from "../supervisor/index.ts";
import { isPrimer, primerName } from "./priming.ts";

const instance = z.object({ name: z.string(), component: componentName, revision: z.string(), port: z.number() });
export type Instance = z.infer<typeof instance>;

/** How far a cluster has come towards its rendering. It is stored with the group, in the same write. */
export const rollout = z.object({
  hash: z.string(),
  /** Of the router's and the folders' layout, which the rendered files and arguments hold. */
  layout: z.string(),
  wanted: z.array(wantedComponent),
  instances: z.array(instance),
  /** The API servers that the route names. */
  routed: z.array(z.string()),
  routeMark: z.string().optional(),
  /** As in `PrimingState`. */
  primed: z.string().optional(),
  rescued: z.boolean().optional(),
});
export type Rollout = z.infer<typeof rollout>;

export type ProcessFacts = Pick<ProcessStatus, "name" | "ready" | "everReady" | "crash">;

export interface RolloutFacts {
  wanted: readonly WantedComponent[];
  instances: readonly Instance[];
  routed: readonly string[];
  primed?: string | undefined;
  rescued?: boolean | undefined;
  /** The router has loaded `routed`, and so sends nobody to any other server. */
  routeLoaded: boolean;
  processes: readonly ProcessFacts[];
}

export function lostItsPort(process: ProcessFacts | undefined): boolean {
  return process?.crash?.logLines.some((line) => line.includes("bind: address already in use")) ?? false;
}

type Step = Pick<Rollout, "instances" | "routed" | "primed" | "rescued">;

/** The processes to declare next, and the API servers to route to. It gives back its input when it has to wait. */
export function nextStep(facts: RolloutFacts, freePort: () => number): Step {
  const factsOf = (name: string): ProcessFacts | undefined => facts.processes.find((each) => each.name === name);
  const isReady = ({ name }: Instance): boolean => factsOf(name)?.ready ?? false;
  const hasServed = ({ name }: Instance): boolean => factsOf(name)?.everReady ?? false;
  const wasRouted = ({ name }: Instance): boolean => facts.routed.includes(name);
  const usable = (component: ComponentName): Instance[] =>
    facts.instances.filter((each) => each.component === component && !lostItsPort(factsOf(each.name)));

  const wanted = facts.wanted.find(({ component }) => component === "apiServer");
  const { revision = "", replicas = 0 } = wanted ?? {};
  const before = { primed: facts.primed ?? null, rescued: facts.rescued ?? false };
  const crashLog = ({ name }: Instance): string[] => factsOf(name)?.crash?.logLines ?? [];
  const isStuck = (server: Instance): boolean =>
    server.revision === revision && needsRescue(before, wanted, crashLog(server));
  const realServers = usable("apiServer").filter((server) => !isPrimer(server));
  const servers = realServers.filter((server) => !isStuck(server));
  const current = servers
    .filter((server) => server.revision === revision)
    .toSorted(
      (left, right) =>
        Number(isReady(right)) - Number(isReady(left)) || Number(wasRouted(right)) - Number(wasRouted(left)),
    )
    .slice(0, replicas);

  const primer = usable("apiServer").find((server) => isPrimer(server) && server.revision === revision);
  const { priming, primed, rescued } = decidePriming(before, {
    wanted,
    servers: realServers
      .filter((server) => server.revision === revision)
      .map((server) => ({ ready: isReady(server), kept: true, crashLog: crashLog(server) })),
    primerDone: primer !== undefined && hasServed(primer),
  });
  const newPrimer = (port: number): Instance => ({ name: primerName(port), component: "apiServer", revision, port });
  const primers = priming ? [primer ?? newPrimer(freePort())] : [];
  while (!priming && current.length < replicas) {
    const port = freePort();
    current.push({ name: `apiServer-${port}`, component: "apiServer", revision, port });
  }

  const incumbents = servers.filter((server) => wasRouted(server) && hasServed(server));
  const routed = priming ? incumbents : chooseRouted(current, incumbents, isReady);
  // One that the router may still send clients to stays, until the route without it is known to be loaded.
  const mayHaveClients = (server: Instance): boolean =>
    replicas > 0 && hasServed(server) && (wasRouted(server) || !facts.routeLoaded);
  const outgoing = servers.filter((server) => !current.includes(server) && mayHaveClients(server));

  // No component may be newer than an API server that it can reach.
  const serversAreCurrent = !priming && outgoing.every((server) => server.revision === revision);
  const others = facts.wanted
    .filter(({ component, replicas }) => component !== "apiServer" && replicas > 0)
    .flatMap(({ component, revision }): Instance[] => {
      const [existing] = usable(component);
      if (!serversAreCurrent) return existing === undefined ? [] : [existing];
      return [{ name: component, component, revision, port: existing?.port ?? freePort() }];
    });

  return {
    instances: [...primers, ...current, ...outgoing, ...others].toSorted((left, right) =>
      left.name.localeCompare(right.name),
    ),
    routed: routed.map(({ name }) => name).toSorted(),
    primed: primed ?? undefined,
    rescued,
  };
}

function chooseRouted(current: Instance[], incumbents: Instance[], isReady: (server: Instance) => boolean): Instance[] {
  if (current.every(isReady) || incumbents.length === 0) return current;
  // Routes stay as they are through a crash, so that the restart needs no change.
  if (incumbents.some(isReady) || !current.some(isReady)) return incumbents;
  return current.filter((server) => isReady(server) || incumbents.includes(server));
}
