import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createServer } from "node:tls";
import { createAuthority, issueCertificate } from "@airfield/pki";
import { expect, it, onTestFinished } from "vitest";
import { eventually } from "../src/eventually.ts";
import { ask } from "../src/runtime-contract/traffic.ts";

const timeWait = "06";

/** The kernel's state of each end of a connection. One that was reset has none. */
function statesOf(...ports) {
  const ends = ports.map((port) => `:${port.toString(16).toUpperCase().padStart(4, "0")} `);
  return readFileSync("/proc/net/tcp", "utf8")
    .split("\n")
    .filter((line) => ends.every((end) => line.includes(end)))
    .map((line) => line.trim().split(/ +/)[3]);
}

it("ends the connection of a single request without a reset", async () => {
  const [host, now, lifetimeSeconds] = ["127.0.0.1", new Date(), 600];
  const signer = await createAuthority({ commonName: "signer", lifetimeSeconds, now });
  const profile = { commonName: "test", organizations: [], usages: ["server"], names: [host], lifetimeSeconds };
  const leaf = await issueCertificate({ profile, signer, now });
  const server = createServer({ cert: leaf.certificate, key: leaf.privateKey, allowHalfOpen: true }).listen(0, host);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address();

  const answer = ask({ endpoint: { host, port }, authority: signer.certificate, admin: leaf }, {});
  const [socket] = await once(server, "secureConnection");
  const { remotePort } = socket;
  socket.on("error", () => {}).once("data", () => socket.write("HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok"));
  await once(socket, "end");
  expect(await answer).toEqual({ status: 200, body: "ok" });
  // A client that does not wait for the server's goodbye has closed its socket by now.
  await sleep(100);
  socket.end();
  await eventually(() => expect(statesOf(port, remotePort)).toContain(timeWait), { timeoutMs: 10_000 });
});
