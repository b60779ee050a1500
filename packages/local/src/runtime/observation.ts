import { isDeepStrictEqual } from "node:util";
import {
  type ComponentName,
  type ComponentObservation,
  coveredByBoth,
  type Observation,
  type TimeSpan,
  type WantedComponent,
} from "@airfield/domain";
import type { GroupStatus, ProcessStatus, ReadySpan } from "../supervisor/index.ts";
import { isPrimer } from "./priming.ts";
import { lostItsPort, nextStep, type Rollout, type RolloutFacts, rollout } from "./rollout.ts";

export function rolloutOf(status: GroupStatus | undefined): Rollout | undefined {
  return rollout.safeParse(status?.memo).data;
}

export function rolloutFacts(status: GroupStatus | undefined, wanted: readonly WantedComponent[]): RolloutFacts {
  const { instances = [], routed = [], primed, rescued } = rolloutOf(status) ?? {};
  const routeLoaded = status?.confirmed === true && status.drifted.length === 0;
  return { wanted, instances, routed, primed, rescued, routeLoaded, processes: status?.processes ?? [] };
}

/** Oldest first, with those that are stopping. */
export function processesOf(status: GroupStatus, component: ComponentName): ProcessStatus[] {
  return status.processes.filter(({ name }) => name.split("-")[0] === component);
}

function observeComponent(status: GroupStatus, { instances }: Rollout, wanted: WantedComponent): ComponentObservation {
  const processes = processesOf(status, wanted.component);
  const isCurrent = (process: ProcessStatus): boolean =>
    instances.some(({ name, revision }) => name === process.name && revision === wanted.revision);
  const failing = processes.find((process) => isCurrent(process) && process.cannotStart && !lostItsPort(process));
  const crash = (failing ?? processes.findLast(({ declared, crash }) => declared && crash !== null))?.crash;
  return {
    component: wanted.component,
    revision: wanted.revision,
    wanted: wanted.replicas,
    ready: processes.filter((process) => process.ready && !isPrimer(process)).length,
    ...(processes.some((process) => process.answering && !isPrimer(process)) && { answering: true }),
    restarts: processes.reduce((sum, { restarts }) => sum + restarts, 0),
    crash: crash ? { ...crash, cannotStart: failing !== undefined } : null,
  };
}

function apiServerProgress(status: GroupStatus, { wanted, instances, routed }: Rollout): Observation["apiServer"] {
  if (instances.some(isPrimer)) return "priming";
  const { revision } = wanted.find(({ component }) => component === "apiServer") ?? {};
  const names = instances.flatMap((each) =>
    each.revision === revision && routed.includes(each.name) ? each.name : [],
  );
  // With no other to route to, a server is routed before it has started.
  const hadClients = status.processes.some((each) => names.includes(each.name) && (each.everReady || each.answering));
  return hadClients ? "serving" : "starting";
}

function readyServers(status: GroupStatus, { routed }: Rollout): { host: string; port: number }[] {
  return status.processes.flatMap(({ name, ready, declaration: { readiness } }) =>
    ready && routed.includes(name) && readiness?.kind === "https"
      ? [{ host: readiness.host, port: readiness.port }]
      : [],
  );
}

function hasFormerServers(status: GroupStatus, { wanted }: Rollout): boolean {
  const { revision } = wanted.find(({ component }) => component === "apiServer") ?? {};
  return processesOf(status, "apiServer").some(
    (process) => !isPrimer(process) && process.declaration.env.AIRFIELD_REVISION !== revision,
  );
}

export function observeGroup(status: GroupStatus, stored: Rollout, layout: string): Observation {
  const { hash, wanted, instances, routed, primed, rescued } = stored;
  const stepIsDue = !isDeepStrictEqual(
    nextStep(rolloutFacts(status, wanted), () => 0),
    { instances, routed, primed, rescued },
  );
  const applyNeeded = !status.removing && (stepIsDue || status.drifted.length > 0 || stored.layout !== layout);
  const onlyWantedAndReady =
    status.processes.length === wanted.reduce((sum, { replicas }) => sum + replicas, 0) &&
    status.processes.every(({ ready }) => ready);
  return {
    hash,
    settled: !applyNeeded && !status.removing && status.confirmed && onlyWantedAndReady,
    applyNeeded,
    apiServer: apiServerProgress(status, stored),
    ...(hasFormerServers(status, stored) && { formerServers: true }),
    servers: readyServers(status, stored),
    components: wanted.map((component) => observeComponent(status, stored, component)),
  };
}

/** An API server's readiness takes in its datastore, so with the router's it is all that a client needs. */
export function servedSpans(cluster: readonly ReadySpan[], router: readonly ReadySpan[]): TimeSpan[] {
  const servers = cluster.filter(({ process: name }) => name.startsWith("apiServer-") && !isPrimer({ name }));
  const dated = ({ from, to }: ReadySpan): TimeSpan => ({ from: new Date(from), to: new Date(to) });
  return coveredByBoth(servers.map(dated), router.map(dated));
}
