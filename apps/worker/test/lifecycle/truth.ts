import { minorsBetween } from "@airfield/domain";
import { flagOf } from "@airfield/testkit/simulation";
import { expect } from "vitest";

/** Holds a cluster's status against what the runtime really runs. `earlier` is the status as it was last checked. */
export function expectTrueStatus({ runtime }, { id, generation, spec, status }, earlier) {
  const processes = runtime.processes(id);
  const live = processes.filter(({ state }) => state !== "stopping");
  const servers = live.filter(
    ({ component, primer, state }) => component === "apiServer" && !primer && state === "ready",
  );
  const holds = (type) => status.conditions.some((condition) => condition.type === type && condition.status === "True");

  if (status.phase === "Ready") {
    expect(processes.map(({ state, version }) => [state, version])).toEqual(Array(3).fill(["ready", status.version]));
    expect([status.observedGeneration, status.version, status.upgrade]).toEqual([generation, spec.version, null]);
    expect(runtime.planes.get(id).routeIsLoaded).toBe(true);
  }
  if (status.phase === "Sleeping" || status.sleep.state === "asleep") expect(live).toEqual([]);
  if (status.phase === "Sleeping") expect(processes).toEqual([]);
  if (status.phase === "Suspended") expect(live).toEqual([]);
  // Nothing is broken in these runs.
  expect(status.phase).not.toBe("Degraded");
  expect(status.failedGeneration).toBeNull();
  if (holds("Ready")) expect(servers).not.toEqual([]);

  if (servers.length > 0) expect(servers.map(({ version }) => version)).toContain(status.version);
  expect(minorsBetween(earlier.version, status.version)).toBeGreaterThanOrEqual(0);
  for (const server of servers) expect(`${flagOf(server, "etcd-prefix")}/`).toContain(status.datastore.prefix);
}
