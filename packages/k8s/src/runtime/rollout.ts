import {
  decidePriming,
  type PrimingFacts,
  type Rendering,
  type WantedComponent,
  wantedComponentOf,
} from "@airfield/domain";
import type { V1Pod } from "@kubernetes/client-node";
import { keys, roles } from "./names.ts";
import { crashOf, isReady, revisionOf } from "./pods.ts";
import type { Step } from "./record.ts";
import { deploymentOf, podsOf, type Site, secretOf } from "./site.ts";

/** With leader election, the controller manager and the scheduler have as many replicas as the API server. */
export function wantedComponents({ processes }: Rendering): WantedComponent[] {
  const servers = processes.find(({ component }) => component === "apiServer")?.replicas ?? 0;
  return processes
    .filter(({ replicas }) => replicas > 0 && servers > 0)
    .map((process) => wantedComponentOf(process, servers));
}

export function primerRevision({ revision, primerKey }: WantedComponent): string {
  return `${revision}/${primerKey}`;
}

export function hasOtherRevision(site: Site, { component, revision }: WantedComponent): boolean {
  const deployment = deploymentOf(site, roles[component]);
  const templates = deployment ? [deployment.spec?.template] : [];
  return [...templates, ...podsOf(site, roles[component])].some((each) => revisionOf(each) !== revision);
}

/** Two of them that do not elect a leader would both act. */
function maySurge(site: Site, { component, replicas }: WantedComponent): boolean {
  const elects = ({ metadata }: V1Pod): boolean => metadata?.annotations?.[keys.elects] === "true";
  return component === "apiServer" || (replicas > 1 && podsOf(site, roles[component]).every(elects));
}

function primingFacts(site: Site, wanted: WantedComponent | undefined): PrimingFacts {
  if (wanted === undefined) return { wanted, servers: [], primerDone: false };
  return {
    wanted,
    servers: podsOf(site, "api-server")
      .filter((pod) => revisionOf(pod) === wanted.revision)
      // A pod that is not ready may be on its way out.
      .map((pod) => ({ ready: isReady(pod), kept: false, crashLog: crashOf(pod)?.logLines ?? [] })),
    primerDone: podsOf(site, "primer").some((pod) => revisionOf(pod) === primerRevision(wanted) && isReady(pod)),
  };
}

/** What to have in place now. It gives back `before` when it has to wait. */
export function nextStep(site: Site, wanted: readonly WantedComponent[], before: Step | undefined): Step {
  const server = wanted.find(({ component }) => component === "apiServer");
  const primer = decidePriming(before ?? { primed: null, rescued: false }, primingFacts(site, server));
  if (server === undefined) return { ...primer, controllersWait: false, outgoing: [], surging: [] };
  // Started any earlier, they would compete with the API server's boot and then sleep between their own retries.
  const begun =
    podsOf(site, "api-server").some(isReady) ||
    wanted.every(({ component }) => deploymentOf(site, roles[component]) !== undefined);
  return {
    ...primer,
    // No component may be newer than an API server that it can reach.
    controllersWait: primer.priming || !begun || hasOtherRevision(site, server),
    outgoing: wanted
      .filter((each) => secretOf(site, roles[each.component]) && hasOtherRevision(site, each))
      .map(({ component }) => component),
    surging: wanted.filter((each) => maySurge(site, each)).map(({ component }) => component),
  };
}

/** A kubelet brings a changed Secret to a pod within a minute or so, and at once when the pod is annotated. */
export function podsWithStaleFiles(site: Site): { name: string; version: string }[] {
  return Object.values(roles).flatMap((role) => {
    const version = secretOf(site, role)?.metadata?.resourceVersion;
    if (version === undefined) return [];
    return podsOf(site, role)
      .filter((pod) => isReady(pod) && pod.metadata?.annotations?.[keys.files] !== version)
      .map(({ metadata }) => ({ name: metadata?.name ?? "", version }));
  });
}
