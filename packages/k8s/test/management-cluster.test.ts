import { parseKubernetesSettings } from "@airfield/domain";
import { expect, it, onTestFinished, vi } from "vitest";
import { KubernetesError } from "../src/api-error.ts";
import { Connection } from "../src/connection.ts";
import { ManagementCluster } from "../src/runtime/management/management-cluster.ts";

it("leaves a former router's route, with a warning, once it has lost the right to delete it", async () => {
  const forbidden = new KubernetesError(403, "Forbidden", "forbidden");
  vi.spyOn(Connection.prototype, "text").mockRejectedValue(forbidden);
  vi.spyOn(ManagementCluster.prototype, "reachable").mockResolvedValue();
  vi.spyOn(ManagementCluster.prototype, "problem").mockReturnValue(undefined);
  const log = { warn: vi.fn() };
  const router = { kind: "gateway", address: "edge.example.test", name: "edge", namespace: "edge" };
  const access = { address: { host: "127.0.0.1", port: 1 } };
  const management = new ManagementCluster({ access, settings: parseKubernetesSettings({ router }), log }, () => {});
  onTestFinished(() => management.close());

  await management.delete("Ingress", "airfield-c1", "api-server");
  expect(log.warn.mock.calls).toEqual([[{ kind: "Ingress", namespace: "airfield-c1" }, expect.any(String)]]);
  await expect(management.delete("TLSRoute", "airfield-c1", "api-server")).rejects.toThrow("refused to delete");
});
