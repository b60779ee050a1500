import { join } from "node:path";
import {
  hostPort,
  internalHostname,
  placeholders,
  type RenderedProcess,
  type Rendering,
  refuseField,
} from "@airfield/domain";
import { routeClaims, routeFile, routeLoadedProbes, routeMark } from "../router/route.ts";
import type { RouterLayout } from "../router/static-config.ts";
import type { GroupFile, GroupInput, ProcessInput, ProcessStatus } from "../supervisor/index.ts";
import type { ClusterSite } from "./cluster-site.ts";
import { isPrimer } from "./priming.ts";
import type { Instance, Rollout } from "./rollout.ts";

export interface GroupPlan {
  rendering: Rendering;
  site: ClusterSite;
  router: RouterLayout;
  rollout: Rollout;
  /** The path of each process's binary, by component. */
  commands: ReadonlyMap<string, string>;
  running: readonly ProcessStatus[];
  /** Of the group as it is declared now. */
  version: number;
}

/** In one pass, so that a value which looks like a placeholder stays as it is. */
function fill(text: string, values: Record<string, string>): string {
  return text.replace(/\$\([A-Z_]+\)/g, (placeholder) => values[placeholder] ?? placeholder);
}

function clusterValues({ site, router }: GroupPlan): Record<string, string> {
  return {
    [placeholders.filesDir]: site.filesDir,
    [placeholders.stateDir]: site.stateDir,
    [placeholders.internalUrl]: `https://${hostPort(router.internal.host, router.internal.port)}`,
  };
}

function renderedFiles(plan: GroupPlan): GroupFile[] {
  return plan.rendering.files.map(({ name, content, templated }, index) => {
    if (!/^[A-Za-z0-9][A-Za-z0-9_.-]{0,199}$/.test(name)) {
      throw refuseField(`files[${index}].name`, `${JSON.stringify(name)} is not a plain file name.`);
    }
    return { path: join(plan.site.filesDir, name), content: templated ? fill(content, clusterValues(plan)) : content };
  });
}

function currentProcess(
  plan: GroupPlan,
  { name, port }: Instance,
  wanted: RenderedProcess,
  files: GroupFile[],
): ProcessInput {
  const { host, stateDir } = plan.site;
  const values = { ...clusterValues(plan), [placeholders.bindAddress]: host, [placeholders.port]: String(port) };
  const isServer = wanted.component === "apiServer";
  const primer = isPrimer({ name }) ? wanted.primer : undefined;
  const env = Object.entries(wanted.env).map(([key, value]) => [key, fill(value, values)]);
  const { ready, live, token } = wanted.probes;
  const readiness = { kind: "https", host, port, path: ready, token } as const;
  return {
    name,
    command: plan.commands.get(wanted.component) ?? "",
    args: (primer ?? wanted).args.map((argument) => fill(argument, values)),
    // The revision is there so that a new one replaces the process even when nothing else differs.
    env: { ...Object.fromEntries(env), AIRFIELD_REVISION: wanted.revision },
    cwd: stateDir,
    // A primer has no clients to hand over.
    stopSignal: primer ? "SIGKILL" : "SIGTERM",
    stopGraceMs: isServer ? 30_000 : 5000,
    readiness,
    // A tenant's admin can take away anonymous access to the probe paths, which says nothing about health.
    laterReadiness: { ...readiness, refusalPasses: token === undefined },
    // An API server that answers at all is not hung, and a restart would not cure what it complains of.
    liveness: { probe: { ...readiness, path: live, anyStatus: isServer } },
    keepsFiles: files.map(({ path }) => path),
  };
}

export function clusterGroup(plan: GroupPlan, epoch: number): GroupInput {
  const { rendering, site, router, rollout } = plan;
  const files = renderedFiles(plan);
  const readyPath = rendering.processes.find(({ component }) => component === "apiServer")?.probes.ready;
  const servers = rollout.instances.filter(({ name }) => rollout.routed.includes(name));
  const route = {
    ...rendering.route,
    clusterId: rendering.clusterId,
    servers: servers.map(({ port }) => ({ host: site.host, port })),
  };
  const routed = readyPath !== undefined && servers.length > 0;
  const hasRoute = routed || route.waker !== undefined;
  const mark = routeMark(route, rollout.routeMark, plan.version);
  // Started any earlier, they would compete with the API server's boot and then sleep between their own retries.
  const afterServer: Pick<ProcessInput, "startAfter" | "startWhen"> = routed
    ? {
        startAfter: rollout.routed,
        startWhen: {
          kind: "https",
          ...router.internal,
          serverName: internalHostname(rendering.clusterId),
          path: readyPath,
          refusalPasses: true,
        },
      }
    : {};

  const processes = rollout.instances.flatMap((instance) => {
    const { name, component, revision } = instance;
    const wanted = rendering.processes.find((each) => each.component === component && each.revision === revision);
    const process = wanted
      ? currentProcess(plan, instance, wanted, files)
      : plan.running.find((each) => each.name === name)?.declaration;
    if (process === undefined) return [];
    return [component === "apiServer" ? process : { ...process, ...afterServer }];
  });

  return {
    name: site.group,
    epoch,
    folders: [site.dir, site.filesDir, site.stateDir].map((path) => ({ path })),
    files: hasRoute ? [...files, routeFile(router, route, mark)] : files,
    processes,
    claims: routeClaims(rendering.route),
    confirmation: hasRoute ? routeLoadedProbes(router, route, mark) : undefined,
    stopOrder: 10,
    // An API server whose etcd is gone would use up its whole grace.
    shutdownGraceMs: 3000,
    resumeAfter: ["etcd", "router"],
    memo: { ...rollout, routeMark: mark },
  };
}
