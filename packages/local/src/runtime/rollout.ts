import { type ComponentName, componentName } from "@airfield/domain";
import { z } from "zod";
import type { ProcessStatus } from "../supervisor/index.ts";

const wantedComponent = z.object({ component: componentName, revision: z.string(), replicas: z.number() });
export type WantedComponent = z.infer<typeof wantedComponent>;

const instance = z.object({ name: z.string(), component: componentName, revision: z.string(), port: z.number() });
export type Instance = z.infer<typeof instance>;

/** How far a cluster has come towards its bundle. It is stored with the group, in the same write. */
export const rollout = z.object({
  hash: z.string(),
  /** Of the router's and the folders' layout, which the rendered files and arguments hold. */
  layout: z.string(),
  wanted: z.array(wantedComponent),
  instances: z.array(instance),
  /** The API servers that the route names. */
  routed: z.array(z.string()),
});
export type Rollout = z.infer<typeof rollout>;

export type ProcessFacts = Pick<ProcessStatus, "name" | "ready" | "everReady" | "crash">;

export interface RolloutFacts {
  wanted: readonly WantedComponent[];
  instances: readonly Instance[];
  routed: readonly string[];
  /** The router has loaded `routed`, and so sends nobody to any other server. */
  routeLoaded: boolean;
  processes: readonly ProcessFacts[];
}

export function lostItsPort(process: ProcessFacts | undefined): boolean {
  return process?.crash?.logLines.some((line) => line.includes("bind: address already in use")) ?? false;
}

/** The processes to declare next, and the API servers to route to. It gives back its input when it has to wait. */
export function nextStep(facts: RolloutFacts, freePort: () => number): Pick<Rollout, "instances" | "routed"> {
  const factsOf = (name: string): ProcessFacts | undefined => facts.processes.find((each) => each.name === name);
  const isReady = ({ name }: Instance): boolean => factsOf(name)?.ready ?? false;
  const hasServed = ({ name }: Instance): boolean => factsOf(name)?.everReady ?? false;
  const wasRouted = ({ name }: Instance): boolean => facts.routed.includes(name);
  const usable = (component: ComponentName): Instance[] =>
    facts.instances.filter((each) => each.component === component && !lostItsPort(factsOf(each.name)));

  const servers = usable("apiServer");
  const { revision = "", replicas = 0 } = facts.wanted.find(({ component }) => component === "apiServer") ?? {};
  const current = servers
    .filter((server) => server.revision === revision)
    .toSorted(
      (left, right) =>
        Number(isReady(right)) - Number(isReady(left)) || Number(wasRouted(right)) - Number(wasRouted(left)),
    )
    .slice(0, replicas);
  while (current.length < replicas) {
    const port = freePort();
    current.push({ name: `apiServer-${port}`, component: "apiServer", revision, port });
  }

  const incumbents = servers.filter((server) => wasRouted(server) && hasServed(server));
  const routed = chooseRouted(current, incumbents, isReady);
  // One that the router may still send clients to stays, until the route without it is known to be loaded.
  const mayHaveClients = (server: Instance): boolean =>
    replicas > 0 && hasServed(server) && (wasRouted(server) || !facts.routeLoaded);
  const outgoing = servers.filter((server) => !current.includes(server) && mayHaveClients(server));

  // No component may be newer than an API server that it can reach.
  const serversAreCurrent = outgoing.every((server) => server.revision === revision);
  const others = facts.wanted
    .filter(({ component, replicas }) => component !== "apiServer" && replicas > 0)
    .flatMap(({ component, revision }): Instance[] => {
      const [existing] = usable(component);
      if (!serversAreCurrent) return existing === undefined ? [] : [existing];
      return [{ name: component, component, revision, port: existing?.port ?? freePort() }];
    });

  return {
    instances: [...current, ...outgoing, ...others].toSorted((left, right) => left.name.localeCompare(right.name)),
    routed: routed.map(({ name }) => name).toSorted(),
  };
}

function chooseRouted(current: Instance[], incumbents: Instance[], isReady: (server: Instance) => boolean): Instance[] {
  if (current.every(isReady) || incumbents.length === 0) return current;
  // Routes stay as they are through a crash, so that the restart needs no change.
  if (incumbents.some(isReady) || !current.some(isReady)) return incumbents;
  return current.filter((server) => isReady(server) || incumbents.includes(server));
}
