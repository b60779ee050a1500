import type { RegionRecord } from "@airfield/db";
import {
  errorMessage,
  isRecord,
  type Keyring,
  type KubernetesSettings,
  type Logger,
  type RegionCause,
  type RegionHealth,
  type Runtime,
  refuseField,
  regionKubeconfigContext,
} from "@airfield/domain";
import {
  checkPermissions,
  createKubernetesRuntime,
  inClusterAccess,
  KubernetesError,
  type ManagementAccess,
  readManagementKubeconfig,
  TenantApi,
} from "@airfield/k8s";

export type RegionTarget = Pick<RegionRecord, "id" | "name" | "access" | "sealedKubeconfig" | "options">;

export interface RegionDriver {
  /** Does no I/O. What the runtime holds open ends with `signal`. */
  open(region: RegionTarget, signal: AbortSignal): Runtime;
  /** Asks a management cluster what it is and what it allows. Throws when the credentials cannot be used at all. */
  inspect(region: RegionTarget): Promise<Partial<RegionHealth>>;
}

export interface DriverOptions {
  keyring: Keyring;
  log: Logger;
  embedded: Runtime | undefined;
  /** The API server of the cluster that this process runs in. */
  inCluster: { host: string; port: number } | undefined;
}

function causeOf(failure: unknown): RegionCause {
  const error = failure instanceof Error && failure.cause instanceof KubernetesError ? failure.cause : failure;
  const detail = errorMessage(error).slice(0, 300);
  if (!(error instanceof KubernetesError)) return { code: "Unavailable", detail };
  if (error.status !== 0) return { code: [401, 403].includes(error.status) ? "Unauthorized" : "Unavailable", detail };
  if (error.reason === "Timeout" || /timeout/i.test(detail)) return { code: "TimedOut", detail };
  return { code: /certificate|SSL routines/i.test(detail) ? "TlsFailed" : "Unreachable", detail };
}

/** The uid of kube-system lasts exactly as long as its cluster. */
async function identityOf({ address }: ManagementAccess): Promise<string> {
  const api = new TenantApi({ ...address, timeoutMs: 5000 });
  const { metadata } = await api.json({ path: "/api/v1/namespaces/kube-system" }).finally(() => api.close());
  return String(isRecord(metadata) ? metadata.uid : "");
}

async function inspectCluster(access: ManagementAccess, settings: KubernetesSettings): Promise<Partial<RegionHealth>> {
  const { server } = access;
  try {
    const { version, problems } = await checkPermissions(access, settings);
    const identity = problems.length === 0 ? { identity: await identityOf(access) } : {};
    return { cause: null, server, version, warnings: problems, ...identity };
  } catch (error) {
    return { cause: causeOf(error), server };
  }
}

export function createRegionDriver({ keyring, log, embedded, inCluster }: DriverOptions): RegionDriver {
  function accessOf({ id, access, sealedKubeconfig }: RegionTarget): ManagementAccess {
    if (access === "kubeconfig")
      return readManagementKubeconfig(keyring.unseal(sealedKubeconfig ?? "", regionKubeconfigContext(id)));
    if (inCluster === undefined) throw refuseField("inCluster", "The worker does not run in a pod. Give a kubeconfig.");
    try {
      return inClusterAccess(inCluster.host, inCluster.port);
    } catch {
      throw refuseField("inCluster", "The worker's pod has no service account token. Mount one, or give a kubeconfig.");
    }
  }

  return {
    open(region, signal) {
      const { name, options: settings } = region;
      if (settings === null) {
        if (embedded === undefined) throw new Error(`This worker has no home, and so cannot serve region ${name}.`);
        return embedded;
      }
      const runtime = createKubernetesRuntime({ access: accessOf(region), settings, log: log.child({ region: name }) });
      signal.addEventListener("abort", () => void runtime.close());
      return runtime;
    },
    inspect: async (region) => (region.options === null ? {} : inspectCluster(accessOf(region), region.options)),
  };
}
