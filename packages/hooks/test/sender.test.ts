import { once } from "node:events";
import { createServer } from "node:http";
import { isSignedWith, startReceiver } from "@airfield/testkit/billing";
import { afterEach, describe, expect, it } from "vitest";
import { HookSender, newHookSecret, refusalOf } from "../src/index.ts";

const event = {
  id: "e1",
  type: "cluster.ready",
  sequence: 1,
  timestamp: "2030-01-01T00:00:00.000Z",
  data: { organizationId: "o1", message: "Prêt ✓" },
};
const loopback = ["127.0.0.0/8"];
const cleanups = [];
afterEach(() => Promise.all(cleanups.splice(0).map((cleanup) => cleanup())));

async function serve(handle) {
  const server = createServer(handle);
  const seen = { connections: 0 };
  server.on("connection", () => (seen.connections += 1));
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanups.push(() => server.close().closeAllConnections());
  return { seen, port: server.address().port, url: `http://127.0.0.1:${server.address().port}/` };
}

function send(url, options = {}, secrets = [newHookSecret()]) {
  const sender = new HookSender(url, { allowedCidrs: loopback, timeoutMs: 20_000, ...options });
  cleanups.push(() => sender.close());
  return sender.send(event, secrets);
}

it("reads Retry-After as seconds or as a date, and nothing else", async () => {
  const asked = async (header) => {
    const { url } = await serve((_, response) => response.writeHead(503, { "retry-after": header }).end());
    return (await send(url)).retryAfter;
  };
  expect(await Promise.all(["120", "soon", "-5", new Date(0).toUTCString()].map(asked))).toEqual([120, 0, 0, 0]);
  expect(await asked(new Date(Date.now() + 3_600_000).toUTCString())).toBeCloseTo(3600, -2);
});

describe("judging an address", () => {
  it.each([
    ...[
      "0.0.0.0",
      "0.1.2.3",
      "10.0.0.1",
      "100.64.0.1",
      "100.127.255.255",
      "127.0.0.1",
      "169.254.0.7",
      "172.16.0.1",
      "172.31.255.255",
    ],
    ...[
      "192.168.1.1",
      "192.0.0.8",
      "198.18.0.1",
      "203.0.113.5",
      "224.0.0.1",
      "240.0.0.1",
      "255.255.255.255",
      "168.63.129.16",
    ],
    ...[
      "::",
      "::1",
      "[::1]",
      "fe80::1",
      "fe80::1%eth0",
      "fc00::1",
      "fd12::1",
      "fec0::1",
      "ff02::1",
      "2001:db8::1",
      "::7f00:1",
    ],
    ...["::ffff:127.0.0.1", "::ffff:a00:1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::", "2001::1"],
  ])("refuses %s", (address) => expect(refusalOf(address, [])).toMatch(/not a public address/));

  it.each(["9.255.255.255", "100.128.0.0", "172.32.0.0", "2a00::1", "::ffff:11.0.0.1"])("accepts %s", (address) =>
    expect(refusalOf(address, [])).toBeUndefined(),
  );

  it("allows exactly the ranges that the operator names", () => {
    const allowed = ["10.1.0.0/16", "fd00::/8"];
    const verdicts = ["10.1.2.3", "::ffff:10.1.2.3", "fd00::5", "10.2.0.1", "::1"].map(
      (address) => !refusalOf(address, allowed),
    );
    expect(verdicts).toEqual([true, true, true, false, false]);
  });
});

describe("sending", () => {
  it("signs with every secret, as the Standard Webhooks library expects", async () => {
    const receiver = await startReceiver();
    cleanups.push(() => receiver.stop());
    const secrets = [newHookSecret(), newHookSecret()];
    receiver.secret = secrets[1];
    expect(await send(receiver.url, {}, secrets)).toMatchObject({ status: 200, error: null });
    expect(receiver.events.get("e1")).toEqual(event);
    expect([secrets[0], newHookSecret()].map((secret) => isSignedWith(secret, receiver.requests[0]))).toEqual([
      true,
      false,
    ]);
  });

  it.each(["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "receiver.example.test"])(
    "opens no connection to loopback written as %s, unless it is allowed",
    async (host) => {
      const { seen, port } = await serve((_, response) => response.end());
      const resolve = async () => ["127.0.0.1"];
      expect((await send(`http://${host}:${port}/`, { resolve, allowedCidrs: [] })).error).toMatch(
        /AIRFIELD_HOOK_ALLOW_CIDRS/,
      );
      expect(seen.connections).toBe(0);
      if (!host.startsWith("[")) expect((await send(`http://${host}:${port}/`, { resolve })).error).toBeNull();
    },
  );

  it("knows localhost without asking a name server", async () => {
    const { port } = await serve((_, response) => response.end());
    expect((await send(`http://localhost:${port}/`, { allowedCidrs: [] })).error).toMatch(/not a public address/);
    expect((await send(`http://localhost:${port}/`)).error).toBeNull();
  });

  it("does not follow a redirect", async () => {
    const target = await serve((_, response) => response.end());
    const { url } = await serve((_, response) => response.writeHead(307, { location: target.url }).end());
    expect(await send(url)).toMatchObject({
      status: 307,
      error: expect.stringContaining("Redirects are not followed"),
    });
    expect(target.seen.connections).toBe(0);
  });

  it("gives up on a receiver that never answers, and on a name that never resolves", async () => {
    const { url } = await serve(() => {});
    const late = { status: null, error: "No answer came within 0.2s." };
    expect(await send(url, { timeoutMs: 200 })).toMatchObject(late);
    expect(
      await send("http://silent.example.test/", { timeoutMs: 200, resolve: () => new Promise(() => {}) }),
    ).toMatchObject(late);
  });

  it("keeps one KiB of an answer that never ends, in a form that Postgres can store", async () => {
    const { url } = await serve((_, response) => response.writeHead(500).write(`\0${"x".repeat(100_000)}`));
    expect(await send(url)).toMatchObject({ status: 500, response: `\uFFFD${"x".repeat(1023)}` });
  });

  it("ends the attempt when the receiver switches protocols", async () => {
    const { url } = await serve((_, response) =>
      response.writeHead(101, { connection: "upgrade", upgrade: "other" }).end(),
    );
    expect((await send(url)).error).not.toBeNull();
  });
});
