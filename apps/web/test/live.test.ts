import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { expect, it, onTestFinished } from "vitest";
import { createRefresher } from "../src/api/refresher.ts";
import { endingWith } from "../src/server/event-streams.ts";

const patience = { timeout: 20_000 };

it("reads a query once more when changes arrive while its first answer is on the way", async () => {
  const queryClient = new QueryClient();
  const firstAnswer = Promise.withResolvers<void>();
  let stored = "old";
  let reads = 0;
  const queryFn = async () => {
    const seen = stored;
    reads += 1;
    await firstAnswer.promise;
    return seen;
  };
  const observer = new QueryObserver(queryClient, { queryKey: ["value"], queryFn });
  onTestFinished(observer.subscribe(() => {}));

  stored = "new";
  const refresh = createRefresher(queryClient);
  for (let change = 0; change < 50; change += 1) refresh();
  await new Promise((resolve) => setTimeout(resolve));
  firstAnswer.resolve();

  await expect.poll(() => observer.getCurrentResult().data, patience).toBe("new");
  expect(reads).toBe(2);
});

function endlessStream() {
  const state = { cancelled: false };
  const body = new ReadableStream({
    start: (controller) => controller.enqueue(new TextEncoder().encode("data: 1\n\n")),
    cancel: () => {
      state.cancelled = true;
    },
  });
  return { state, response: new Response(body, { headers: { "content-type": "text/event-stream" } }) };
}

it("ends an event stream cleanly at shutdown, and lets go of its source", async () => {
  const shutdown = new AbortController();
  const { state, response } = endlessStream();
  const reader = endingWith(shutdown.signal, response).body.getReader();
  expect((await reader.read()).done).toBe(false);
  shutdown.abort();
  expect((await reader.read()).done).toBe(true);
  expect(state.cancelled).toBe(true);
});

it("lets go of an event stream's source when its reader leaves", async () => {
  const { state, response } = endlessStream();
  await endingWith(new AbortController().signal, response).body.cancel();
  await expect.poll(() => state.cancelled, patience).toBe(true);
});
