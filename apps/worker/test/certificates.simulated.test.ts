import { leafNames } from "@airfield/domain";
import { describe, expect, it } from "vitest";
import { name, ref, simulateCluster } from "./simulated-cluster.ts";

const certificatesOf = async (api) => (await api.clusters.certificates.query(ref)).items;

describe("renewal", () => {
  const settings = { AIRFIELD_CERTIFICATE_LIFETIME: "30d" };

  it("comes for every leaf after two thirds of its life, again and again, and restarts no API server", async () => {
    const { sim, id, events } = await simulateCluster({}, { settings });
    const renewed = async () =>
      (await events("cluster.certificates_issued")).flatMap(({ data }) =>
        data.reason.includes("Two thirds") ? data.certificates : [],
      );
    const [server] = sim.runtime.processes(id, "apiServer");
    await sim.advance("15d");
    expect(await renewed()).toEqual([]);
    await sim.advance("7d");
    await sim.advance("44d", { every: "22d" });
    expect((await renewed()).sort()).toEqual([...leafNames, ...leafNames, ...leafNames].sort());
    expect(sim.runtime.processes(id, "apiServer")).toEqual([server]);
  });

  it("catches up after the platform was off past expiry", async () => {
    const { sim, api, events } = await simulateCluster({}, { settings });
    await sim.stopWorkers();
    await sim.advance("31d");
    sim.startWorker();
    await sim.ready(name);
    expect(
      (await certificatesOf(api)).filter(({ notAfter }) => notAfter && new Date(notAfter) < sim.clock.now()),
    ).toEqual([]);
    expect((await events("cluster.certificates_issued")).map(({ data }) => data.reason)).toContain("It had expired.");
  });

  it("warns of a CA that nears its end, and stays Ready", async () => {
    const { sim, api, status, condition, events } = await simulateCluster();
    expect((await condition("AuthoritiesValid")).status).toBe("True");
    const { notAfter } = (await certificatesOf(api)).find((certificate) => certificate.name === "cluster-ca");
    await sim.advance(new Date(Date.parse(notAfter) - 20 * 86_400_000));
    const [warning] = await events("cluster.ca_expiring");
    expect(warning.data.message).toContain(`airfield cluster rotate ${name} ca`);
    expect((await status()).phase).toBe("Ready");
  });
});

describe("a rotation", () => {
  it("of the certificates reissues every leaf, and no CA", async () => {
    const { sim, api } = await simulateCluster();
    const before = await certificatesOf(api);
    await api.clusters.rotate.mutate({ ...ref, target: "certificates" });
    expect((await sim.ready(name)).status.rotation).toBeNull();
    for (const [index, { authority, fingerprint, reason }] of (await certificatesOf(api)).entries()) {
      expect(fingerprint === before[index].fingerprint).toBe(authority);
      if (!authority) expect(reason).toBe("A rotation was requested.");
    }
  });
});
