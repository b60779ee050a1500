import { once } from "node:events";
import { tracked } from "@trpc/server";
import { expect, it, onTestFinished, vi } from "vitest";
import { eventStream } from "../src/http/event-stream.ts";

const connected = 'event: connected\ndata: {"reconnectAfterInactivityMs":15000}\n\n';

function streamOf(items, endings = []) {
  return eventStream({ open: async (until) => items(until), describe: (error) => ({ said: error.message }) }, endings);
}

async function quietStream(endings = []) {
  const released = Promise.withResolvers<void>();
  const response = streamOf(async function* (until) {
    try {
      yield { a: 1 };
      await once(until, "abort");
    } finally {
      released.resolve();
    }
  }, endings);
  const reader = response.body.getReader();
  const next = async () => (await reader.read()).value?.toString();
  expect([await next(), await next()]).toEqual([connected, 'data: {"a":1}\n\n']);
  return { reader, next, released: released.promise };
}

it("keeps a line break in the data from ending an event, and says when the source has ended", async () => {
  const response = streamOf(async function* () {
    yield tracked("7", { name: "a\n\nevent: return" });
  });
  expect(await response.text()).toBe(
    `${connected}id: 7\ndata: {"name":"a\\n\\nevent: return"}\n\nevent: return\ndata: \n\n`,
  );
});

it("ends with the error of a source that cannot be opened", async () => {
  const response = streamOf(() => Promise.reject(new Error("no")));
  expect(await response.text()).toBe(`${connected}event: serialized-error\ndata: {"said":"no"}\n\n`);
});

it("pings a reader who has nothing else to read", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { reader, next } = await quietStream();
  vi.advanceTimersByTime(5000);
  expect(await next()).toBe("event: ping\ndata: \n\n");
  await reader.cancel();
  expect(vi.getTimerCount()).toBe(0);
});

it("ends without a last word at shutdown, and lets go of its source", async () => {
  const shutdown = new AbortController();
  const { next, released } = await quietStream([shutdown.signal]);
  shutdown.abort();
  expect(await next()).toBeUndefined();
  await expect(released).resolves.toBeUndefined();
});

it("lets go of its source when its reader leaves", async () => {
  const { reader, released } = await quietStream();
  await reader.cancel();
  await expect(released).resolves.toBeUndefined();
});

it("lets the first readers' events leave before the last are sent, and keeps each reader's in order", async () => {
  const heard = [];
  const readers = Array.from({ length: 100 }, async () => {
    const { body } = streamOf(async function* () {
      yield* [{ n: 1 }, { n: 2 }];
    });
    let text = "";
    for await (const chunk of body) {
      text += chunk;
      if (chunk.includes('"n":1') && heard.push("event") === 1) process.nextTick(() => heard.push("sockets written"));
    }
    return text;
  });
  for (const text of await Promise.all(readers)) expect(text).toContain('data: {"n":1}\n\ndata: {"n":2}\n\n');
  expect(heard.indexOf("sockets written")).toBeGreaterThan(0);
  expect(heard.at(-1)).toBe("event");
});
