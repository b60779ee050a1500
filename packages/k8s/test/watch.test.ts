import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { createServer } from "node:https";
import { createAuthority, issueCertificate } from "@airfield/pki";
import { describe, expect, it, onTestFinished } from "vitest";
import { TenantApi } from "../src/index.ts";

const now = new Date();
const signer = await createAuthority({ commonName: "test", lifetimeSeconds: 600, now });
const serverName = "tenant.example.test";
const profile = {
  commonName: "both",
  organizations: [],
  usages: ["server"],
  names: [serverName],
  lifetimeSeconds: 600,
};
const leaf = await issueCertificate({ profile, signer, now });
const event = (name: string) => `${JSON.stringify({ type: "ADDED", object: { metadata: { name } } })}\n`;

/** Watches a server whose answer the test writes byte by byte, which a real one does not allow. */
async function openWatch() {
  let stream: ServerResponse;
  const server = createServer({ cert: leaf.certificate, key: leaf.privateKey }, (request, response) => {
    if (request.url === "/api/v1") return response.end('{"resources": [{"kind": "Node", "name": "nodes"}]}');
    stream = response;
    response.flushHeaders();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const api = new TenantApi({ host: "127.0.0.1", port, serverName, trustBundle: signer.certificate, client: leaf });
  onTestFinished(() => api.close().then(() => server.close().closeAllConnections()));
  const events = await api.watch({ apiVersion: "v1", kind: "Node" });
  return { api, stream, names: Array.fromAsync(events, ({ object }) => object.metadata.name) };
}

describe("a watch", () => {
  it("gives whole events, however they arrive, and ends with an error event", async () => {
    const { stream, names } = await openWatch();
    for (const byte of Buffer.from(`${event("ü")}${event("b")}{"type": "ERROR"}\n`)) stream.write(Buffer.of(byte));
    expect(await names).toEqual(["ü", "b"]);
  });

  it("fails when the connection breaks", async () => {
    const { stream, names } = await openWatch();
    stream.destroy();
    await expect(names).rejects.toThrow();
  });

  it("fails when it is closed", async () => {
    const { api, names } = await openWatch();
    await Promise.all([expect(names).rejects.toThrow(), api.close()]);
  });
});
