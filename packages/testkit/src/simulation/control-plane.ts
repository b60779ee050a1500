import { X509Certificate } from "node:crypto";
import {
  type ComponentName,
  type ComponentObservation,
  decidePriming,
  needsRescue,
  type Observation,
  type PrimingState,
  placeholders,
  type RenderedProcess,
  type RenderedRoute,
  type Rendering,
  sameJson,
  wantedComponentOf,
} from "@airfield/domain";

export interface SimulatedProcess {
  /** Unique in its runtime, and rising. */
  id: number;
  clusterId: string;
  component: ComponentName;
  primer: boolean;
  version: string;
  revision: string;
  args: string[];
  state: "starting" | "ready" | "crashed" | "stopping";
  everReady: boolean;
  restarts: number;
  log: string[];
}

/** The value of `--name=value`. */
export function flagOf({ args }: Pick<SimulatedProcess, "args">, name: string): string | undefined {
  return args.findLast((arg) => arg.startsWith(`--${name}=`))?.slice(name.length + 3);
}

interface Plan {
  start: { wanted: RenderedProcess; primer: boolean }[];
  stop: SimulatedProcess[];
  priming: PrimingState;
  apiServer: Observation["apiServer"];
}

const isReady = ({ state }: SimulatedProcess): boolean => state === "ready";
const crashLog = ({ state, log }: SimulatedProcess): string[] => (state === "crashed" ? log : []);

/** One cluster in the memory runtime: its rendering, its processes and its route. */
export class SimulatedControlPlane {
  rendering: Rendering;
  processes: SimulatedProcess[] = [];
  /** What the router was told, and what it has loaded. */
  route: RenderedRoute | undefined;
  loadedRoute: RenderedRoute | undefined;
  removing = false;
  private priming: PrimingState = { primed: null, rescued: false };
  private readonly files = new Map<string, string>();
  private loadedCas = this.files;

  constructor(rendering: Rendering) {
    this.rendering = rendering;
  }

  /** The ready API servers that take clients. */
  get servers(): SimulatedProcess[] {
    return this.processes.filter((each) => each.component === "apiServer" && !each.primer && isReady(each));
  }

  get routeIsLoaded(): boolean {
    return sameJson(this.route ?? null, this.loadedRoute ?? null);
  }

  /** The content of the file that a flag of the process names. */
  fileOf(process: SimulatedProcess, flag: string): string | undefined {
    return this.files.get(flagOf(process, flag) ?? "");
  }

  /** Its API servers reload no CA, nor their deny rules, until the returned function is called. */
  keepLoadedCas(): () => void {
    this.loadedCas = new Map(this.files);
    return () => {
      this.loadedCas = this.files;
    };
  }

  /** Whether one of the CAs that the API server has loaded has issued the certificate. */
  accepts(server: SimulatedProcess, certificate: string): boolean {
    const flags = ["client-ca-file", "requestheader-client-ca-file"];
    const cas = flags.flatMap((flag) => this.loadedCas.get(flagOf(server, flag) ?? "")?.split(/(?=-----BEGIN)/) ?? []);
    const client = new X509Certificate(certificate);
    return cas.some((ca) => client.checkIssued(new X509Certificate(ca)));
  }

  /** Whether the deny rules that the API server has loaded name the group. */
  denies(server: SimulatedProcess, group: string): boolean {
    return this.loadedCas.get(flagOf(server, "authorization-config") ?? "")?.includes(group) ?? false;
  }

  /** Takes the next step towards the rendering, and gives the processes that it started. */
  apply(rendering: Rendering, nextId: () => number): SimulatedProcess[] {
    this.rendering = rendering;
    this.route = rendering.route;
    for (const { name, content } of rendering.files) this.files.set(`${placeholders.filesDir}/${name}`, content);
    const { start, stop, priming } = this.plan();
    this.priming = priming;
    this.stop(stop);
    const started = start.map(({ wanted, primer }): SimulatedProcess => {
      const { component, version, revision, binary } = wanted;
      const args = (primer && wanted.primer?.args) || wanted.args;
      const fresh = { everReady: false, restarts: 0, log: [`Starting ${binary} v${version}`] };
      const { clusterId } = rendering;
      return { id: nextId(), clusterId, component, primer, version, revision, args, state: "starting", ...fresh };
    });
    this.processes.push(...started);
    return started;
  }

  stop(processes: readonly SimulatedProcess[]): void {
    // One that has crashed is gone already.
    this.processes = this.processes.filter((each) => each.state !== "crashed" || !processes.includes(each));
    for (const process of processes) process.state = "stopping";
  }

  observe(server: { host: string; port: number }): Observation {
    const { start, stop, priming, apiServer } = this.plan();
    const stepIsDue = start.length + stop.length > 0 || !sameJson(priming, this.priming) || this.route === undefined;
    const applyNeeded = !this.removing && stepIsDue;
    const components = this.rendering.processes.map((wanted) => this.observeComponent(wanted));
    const { revision } = components.find(({ component }) => component === "apiServer") ?? {};
    const onlyWanted = this.processes.length === components.reduce((sum, { wanted }) => sum + wanted, 0);
    return {
      hash: this.rendering.hash,
      settled: !stepIsDue && !this.removing && this.routeIsLoaded && onlyWanted && this.processes.every(isReady),
      applyNeeded,
      apiServer: this.declared("apiServer").some(({ primer }) => primer) ? "priming" : apiServer,
      components,
      servers: this.servers.map(() => server),
      ...(this.processes.some((each) => isOlderServer(each, revision)) && { formerServers: true }),
    };
  }

  private declared(component: ComponentName): SimulatedProcess[] {
    return this.processes.filter((each) => each.component === component && each.state !== "stopping");
  }

  private observeComponent({ component, revision, replicas }: RenderedProcess): ComponentObservation {
    const processes = this.declared(component);
    const crashed = processes.findLast(({ state }) => state === "crashed");
    const cannotStart = crashed?.revision === revision && !crashed.everReady;
    return {
      component,
      revision,
      wanted: component === "apiServer" ? replicas : Math.min(replicas, 1),
      ready: processes.filter((each) => isReady(each) && !each.primer).length,
      restarts: processes.reduce((sum, { restarts }) => sum + restarts, 0),
      crash: crashed ? { exit: "exit code 1", logLines: [...crashed.log], cannotStart } : null,
    };
  }

  /** The primer, then the new API servers beside the old, then the old ones stop, and last the other components. */
  private plan(): Plan {
    const server = this.rendering.processes.find(({ component }) => component === "apiServer");
    const { replicas = 0, revision } = server ?? {};
    const wanted = server && wantedComponentOf(server, replicas);
    const all = this.declared("apiServer");
    const primer = all.find((each) => each.primer && each.revision === revision);
    const ofRevision = all.filter((each) => !each.primer && each.revision === revision);
    const { priming: isPriming, ...priming } = decidePriming(this.priming, {
      wanted,
      servers: ofRevision.map((each) => ({ ready: isReady(each), kept: true, crashLog: crashLog(each) })),
      primerDone: primer?.everReady ?? false,
    });
    const current = ofRevision
      .filter((each) => !needsRescue(this.priming, wanted, crashLog(each)))
      .toSorted((left, right) => Number(isReady(right)) - Number(isReady(left)))
      .slice(0, replicas);
    const handedOver = current.filter(isReady).length === replicas;
    const outgoing = handedOver
      ? []
      : all.filter((each) => !each.primer && each.everReady && each.revision !== revision);
    const keep = [...current, ...outgoing, ...(isPriming && primer ? [primer] : [])];
    const missing = isPriming ? Number(primer === undefined) : replicas - current.length;
    const start = server ? Array.from({ length: missing }, () => ({ wanted: server, primer: isPriming })) : [];

    // No component may be newer than an API server that it can reach.
    const serversAreCurrent = !isPriming && this.processes.every((each) => !isOlderServer(each, revision));
    for (const other of this.rendering.processes) {
      if (other === server || other.replicas === 0) continue;
      const [existing] = this.declared(other.component);
      if (existing && (existing.revision === other.revision || !serversAreCurrent)) keep.push(existing);
      else if (serversAreCurrent) start.push({ wanted: other, primer: false });
    }
    const stop = this.processes.filter((each) => each.state !== "stopping" && !keep.includes(each));
    const serving = current.some(({ everReady }) => everReady) && all.every((each) => !isOlderServer(each, revision));
    return { start, stop, priming, apiServer: serving ? "serving" : "starting" };
  }
}

function isOlderServer({ component, primer, everReady, revision }: SimulatedProcess, wanted?: string): boolean {
  return component === "apiServer" && !primer && everReady && revision !== wanted;
}
