import type { ClusterView } from "@airfield/domain";
import type { OrgConnection, Patience } from "../frame/index.ts";
import { crashLogs } from "./describe.ts";
import { createStepDisplay } from "./step-display.ts";

type Scope = Pick<OrgConnection, "api" | "org">;
type Update = { type: "cluster"; cluster: ClusterView } | { type: "removed" };

/** The cluster at each change, until it is gone. It outlasts a restart of the server. */
async function* changesOf(
  { api, org }: Scope,
  { id, name }: ClusterView,
  signal: AbortSignal,
  onConnection: (lost: boolean) => void,
): AsyncGenerator<ClusterView> {
  const { failureOf, updatesOf } = await import("@airfield/client");
  const updates = updatesOf<Update>(
    (observer) =>
      api.live.cluster.subscribe(
        { org, name },
        {
          ...observer,
          onConnectionStateChange: ({ state, error }) => {
            if (error || state === "pending") onConnection(Boolean(error));
          },
        },
      ),
    signal,
  );
  try {
    for await (const update of updates) {
      if (update.type === "removed" || update.cluster.id !== id) return;
      yield update.cluster;
    }
  } catch (error) {
    if (failureOf(error)?.status !== 404) throw error;
    // The organisation is not found either for someone who was removed from it, which says nothing of the cluster.
    await api.clusters.list.query({ org, limit: 1 });
  }
}

function troubles(cluster: ClusterView): string[] {
  const { steps, conditions } = cluster.status;
  const waiting = steps.filter(({ state }) => state === "running" || state === "blocked");
  const said = new Set(waiting.map(({ message }) => message));
  const unmet = conditions.filter(({ status, message }) => status === "False" && message !== "" && !said.has(message));
  return [
    ...waiting.map(({ title, state, message }) => `The step "${title}" is ${state}${message ? `: ${message}` : "."}`),
    ...new Set(unmet.map(({ message }) => message)),
    ...crashLogs(cluster),
  ];
}

function timedOut(cluster: ClusterView, patience: Patience, disconnected: boolean): Error {
  const causes = disconnected ? ["Airfield cannot be reached, so this is the last that was heard."] : [];
  const stale = cluster.status.conditions.find(({ reason }) => reason === "Stale");
  const known = stale ? [`${stale.message} Changes wait until one runs.`] : troubles(cluster);
  if (known.length === 0 && !disconnected)
    causes.push("No step is running. `airfield status` shows whether the worker is.");
  return new Error(
    [
      `Gave up waiting after ${patience.text}: cluster ${cluster.name} is ${cluster.status.phase}.`,
      ...causes,
      ...known,
      `The change is not cancelled. Follow it with \`airfield cluster get ${cluster.name}\`.`,
    ].join("\n"),
  );
}

/** The last steps of a teardown are never reported, since they end with the cluster. */
function tornDown(cluster: ClusterView): ClusterView {
  const now = new Date().toISOString();
  const steps = cluster.status.steps.map((step) => ({
    ...step,
    state: "done" as const,
    message: "",
    finishedAt: step.finishedAt ?? now,
  }));
  return { ...cluster, status: { ...cluster.status, steps } };
}

/** Shows the steps until `isDone`, and gives the cluster as it then is, or undefined once it is gone. */
async function follow(
  scope: Scope,
  start: ClusterView,
  patience: Patience,
  isDone: (cluster: ClusterView) => boolean,
): Promise<ClusterView | undefined> {
  // Clusters that waited their turn behind a slow one still get a look.
  const signal = AbortSignal.timeout(Math.max(1000, patience.deadline - Date.now()));
  const display = createStepDisplay(start);
  let latest = start;
  let disconnected = false;
  const onConnection = (lost: boolean): void => {
    if (lost !== disconnected)
      display.note(lost ? "Lost the connection to Airfield. Trying again..." : "Connected again.");
    disconnected = lost;
  };
  try {
    for await (latest of changesOf(scope, start, signal, onConnection)) {
      display.show(latest);
      if (isDone(latest)) return latest;
    }
    if (latest.status.phase === "Deleting") display.show(tornDown(latest));
    return undefined;
  } catch (error) {
    throw signal.aborted ? timedOut(latest, patience, disconnected) : error;
  } finally {
    display.close();
  }
}

/** Whether `generation` runs. Throws once it is certain that it never will. */
function isInEffect(cluster: ClusterView, generation: number): boolean {
  const { phase, observedGeneration, failedGeneration, conditions } = cluster.status;
  if (phase === "Deleting") throw new Error(`Cluster ${cluster.name} is being deleted.`);
  if (phase === "Sleeping") return (cluster.status.preparedGeneration ?? 0) >= generation;
  if (observedGeneration < generation && failedGeneration !== null && failedGeneration >= generation) {
    const outcome = observedGeneration > 0 ? "had settings rolled back" : "could not start";
    const cause = conditions.find(({ type }) => type === "SpecApplied")?.message ?? "";
    throw new Error(`Generation ${failedGeneration} of cluster ${cluster.name} ${outcome}.\n${cause}`.trim());
  }
  return phase === "Ready" && observedGeneration >= generation;
}

/**
 * Under `--wait`, gives the cluster once it is Ready with the change that returned `changed` in effect.
 * `isDone` stands in for the generation where a change does not raise it.
 */
export async function awaitCluster(
  scope: Scope,
  changed: ClusterView,
  patience: Patience | undefined,
  isDone?: (cluster: ClusterView) => boolean,
): Promise<ClusterView> {
  if (patience === undefined) return changed;
  const isReady = (cluster: ClusterView): boolean =>
    isDone ? isInEffect(cluster, 0) && isDone(cluster) : isInEffect(cluster, changed.generation);
  const cluster = isReady(changed) ? changed : await follow(scope, changed, patience, isReady);
  if (cluster === undefined) throw new Error(`Cluster ${changed.name} was deleted meanwhile.`);
  return cluster;
}

/** Under `--wait`, returns once the cluster is gone. */
export async function awaitRemoval(scope: Scope, cluster: ClusterView, patience: Patience | undefined): Promise<void> {
  if (patience !== undefined) await follow(scope, cluster, patience, () => false);
}
