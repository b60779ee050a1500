import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { newId, parseKubernetesSettings, regionKubeconfigContext, uncheckedRegion } from "@airfield/domain";
import { eventually, type TestPlatform } from "@airfield/testkit";
import { expect } from "vitest";

export const onNodePorts = { service: { type: "NodePort", nodeAddress: "127.0.0.1" } } as const;

export function kubeconfigFor(cluster: object, user: object): string {
  return JSON.stringify({
    "current-context": "it",
    contexts: [{ name: "it", context: { cluster: "it", user: "it" } }],
    clusters: [{ name: "it", cluster }],
    users: [{ name: "it", user }],
  });
}

/** The way to a server on loopback, which can be cut or go silent. Without a target it is silent. */
export async function startLine(targetPort?: number) {
  const sockets = new Set<Socket>();
  let state = targetPort === undefined ? "silent" : "open";
  const kept = (socket: Socket) => {
    sockets.add(socket);
    return socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  };
  const server = createServer((socket) => {
    kept(socket);
    if (state === "cut") socket.destroy();
    if (state === "open") socket.pipe(kept(connect(targetPort, "127.0.0.1"))).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  function set(next: "open" | "cut" | "silent"): void {
    state = next;
    for (const socket of sockets) next === "silent" ? socket.unpipe() : socket.destroy();
  }
  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    set,
    close() {
      set("cut");
      server.close();
    },
  };
}

export async function untilRegion(p: TestPlatform, region: string, wanted: object) {
  const check = async () => expect(await p.api.admin.regions.get.query({ region })).toMatchObject(wanted);
  await eventually(check);
}

/** As if it had passed the permission check. */
export async function insertRegion(
  { core },
  name: string,
  { maxClusters = null, server = "https://region.invalid" } = {},
) {
  const id = newId("g");
  const sealedKubeconfig = core.sealer.seal(kubeconfigFor({ server }, { token: "any" }), regionKubeconfigContext(id));
  const fixed = { access: "kubeconfig", description: "", options: parseKubernetesSettings(onNodePorts) };
  const health = uncheckedRegion(core.clock.now());
  await core.store.regions.insert({ ...fixed, id, name, maxClusters, sealedKubeconfig, health });
  return id;
}
