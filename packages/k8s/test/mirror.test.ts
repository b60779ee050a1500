import { PassThrough } from "node:stream";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Mirror } from "../src/runtime/management/mirror.ts";

const object = (name: string, version: number) => ({
  metadata: { namespace: "n", name, resourceVersion: `${version}` },
});

/** The test plays the API server, since a real one cannot be made to expire a watch on demand. */
async function startMirror() {
  const server = { items: [object("a", 1)], version: 1, down: false, watches: [] };
  const connection = {
    async text() {
      if (server.down) throw new Error("refused");
      return JSON.stringify({ metadata: { resourceVersion: `${server.version}` }, items: server.items });
    },
    async lines({ query }) {
      const stream = new PassThrough({ objectMode: true });
      const send = (type, sent) => stream.write(JSON.stringify({ type, object: sent }));
      server.watches.push({ from: query.resourceVersion, stream, send });
      return stream;
    },
  };
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  const owner = { connection: () => connection, signal: closing.signal, objectChanged() {}, healthChanged() {} };
  const mirror = new Mirror({ kind: "Pod", group: "", version: "v1", plural: "pods", selector: "" }, owner);
  void mirror.run();
  const watch = (index: number) => vi.waitUntil(() => server.watches[index], { timeout: 30_000, interval: 10 });
  return { server, mirror, watch, names: () => mirror.objectsIn("n").map(({ metadata }) => metadata.name) };
}

describe("a shared watch", () => {
  it("goes on from its last version when it ends, and lists again when that has expired", async () => {
    const { server, watch, names } = await startMirror();
    const first = await watch(0);
    first.send("ADDED", object("b", 2));
    first.stream.end();
    const second = await watch(1);
    expect([second.from, names()]).toEqual(["2", ["a", "b"]]);

    Object.assign(server, { items: [object("c", 9)], version: 9 });
    second.send("ERROR", { code: 410 });
    expect([(await watch(2)).from, names()]).toEqual(["9", ["c"]]);
  });

  it("says that it is not current while the server is away, and then catches up", async () => {
    const { server, mirror, watch, names } = await startMirror();
    const first = await watch(0);
    Object.assign(server, { down: true, items: [], version: 5 });
    first.stream.destroy(new Error("reset"));
    await vi.waitUntil(() => mirror.failure, { timeout: 30_000 });
    server.down = false;
    await watch(1);
    expect([mirror.failure, names()]).toEqual([undefined, []]);
  });

  it("keeps what was written when the watch brings older news", async () => {
    const { mirror, watch, names } = await startMirror();
    const first = await watch(0);
    mirror.noteWritten(object("a", 7));
    first.send("DELETED", object("a", 3));
    first.stream.end();
    await watch(1);
    expect(names()).toEqual(["a"]);
  });
});
