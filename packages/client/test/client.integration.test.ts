import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { eventually, startPlatform, type TestPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { createAirfieldClient, failureOf, isTransient, updatesOf } from "../src/index.ts";

const org = "default";
let platform: TestPlatform;
beforeAll(async () => {
  platform = await startPlatform({ worker: false });
});
afterAll(() => platform?.close());

/** A proxy in front of the API that can pass connections on, answer them with 502, or keep silent. */
async function startProxy() {
  const sockets = new Set();
  let mode = "pass";
  const proxy = { url: "", refused: 0, switchTo };
  function switchTo(next) {
    mode = next;
    for (const socket of sockets) socket.destroy();
  }
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => {}));
    if (mode === "pass") pipeline(socket, connect(new URL(platform.url).port, "127.0.0.1"), socket, () => {});
    if (mode !== "502") return;
    proxy.refused += 1;
    socket.once("data", () => socket.end("HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    switchTo("silent");
    server.close();
  });
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  return proxy;
}

describe("the client", () => {
  it("gives the status and the fields of a refusal", async () => {
    const error = await platform.api.clusters.create.mutate({ org, name: "Shop" }).catch((thrown) => thrown);
    expect(failureOf(error)).toMatchObject({ status: 400, issues: [{ field: "name" }] });
    expect(isTransient(error)).toBe(false);
  });

  it("gives up on a server that keeps silent", async () => {
    const proxy = await startProxy();
    proxy.switchTo("silent");
    const api = createAirfieldClient({ url: proxy.url, token: platform.token, timeoutMs: 200 });
    const error = await api.clusters.list.query({ org }).catch((thrown) => thrown);
    expect(error.message).toBe(`Cannot reach Airfield at ${proxy.url}: no answer in 0.2s.`);
    expect(isTransient(error)).toBe(true);
  });

  it("resumes a subscription after an outage with no event missed or repeated", async () => {
    const proxy = await startProxy();
    const api = createAirfieldClient({ url: `${proxy.url}/`, token: platform.token });
    const updates = updatesOf((observer) => api.live.organization.subscribe({ org, lastEventId: "0" }, observer));
    const create = (name) => platform.api.clusters.create.mutate({ org, name });
    const created = [await create("before")];
    const seen = [];
    for await (const { data } of updates) {
      if (data.event?.type !== "cluster.created") continue;
      if (seen.push(data.event.data.clusterId) === 2) break;
      proxy.switchTo("502");
      created.push(await create("during"));
      await eventually(() => proxy.refused > 1);
      proxy.switchTo("pass");
    }
    expect(seen).toEqual(created.map(({ id }) => id));
  });

  it.each([
    [401, () => "not-a-token"],
    [404, () => platform.token],
  ])("ends a subscription that is refused with %i", async (status, token) => {
    const api = createAirfieldClient({ url: platform.url, token: token() });
    const updates = updatesOf((observer) => api.live.cluster.subscribe({ org, name: "missing" }, observer));
    expect(failureOf(await updates.next().catch((thrown) => thrown))?.status).toBe(status);
  });
});
