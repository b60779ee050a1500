import { eventually, freePort, kubectl } from "@airfield/testkit";
import { describeWithNodes } from "@airfield/testkit/nodes";
import { expect, it } from "vitest";
import { bed, inPod, printed, ref, status, useJoinedNode } from "./joined-node.ts";

describeWithNodes("a revoked key", () => {
  useJoinedNode();

  it("loses its exec and its port-forward within a minute", async () => {
    const { api, clientFor } = bed.platform;
    const key = await api.apiKeys.create.mutate({ org: ref.org, name: "shell", role: "member" });
    const { kubeconfig } = await clientFor(key.token).clusters.kubeconfig.mutate(ref);
    const [server, port] = [`--server=${(await status()).directEndpoint}`, await freePort()];
    const sessions = [
      kubectl(kubeconfig, [server, "exec", "web", "--", "sh", "-c", "touch /tmp/entered; sleep 600"]),
      kubectl(kubeconfig, [server, "port-forward", "web", `${port}:8080`]),
    ];
    const page = async () => (await fetch(`http://127.0.0.1:${port}/`)).text();
    await eventually(() => inPod("test -e /tmp/entered"));
    expect(await eventually(page)).toBe("page\n");

    const revokedAt = Date.now();
    await printed("apikey revoke shell --yes --wait");
    await expect(page()).rejects.toThrow();
    await Promise.all(sessions);
    expect(Date.now() - revokedAt).toBeLessThan(60_000);
    expect(await inPod("hostname")).toBe("web\n");
  });
});
