import { setImmediate as nextTurn } from "node:timers/promises";
import { isTrackedEnvelope } from "@trpc/server";

export interface EventSource {
  open(until: AbortSignal): Promise<AsyncIterable<unknown>>;
  /** What the reader is told of an error that ends the stream. */
  describe(error: unknown): object;
}

type Controller = ReadableStreamDefaultController<Uint8Array>;

const pingMs = 5000;
const clientOptions = { reconnectAfterInactivityMs: 3 * pingMs };
const headers = { "content-type": "text/event-stream", "x-accel-buffering": "no", connection: "close" };

const encodedItems = new WeakMap<object, Buffer>();

function named(event: string, data?: object): Buffer {
  return Buffer.from(`event: ${event}\ndata: ${data ? JSON.stringify(data) : ""}\n\n`);
}

/** Subscribers are given the same objects, so each is serialised once. */
function dataOf(item: object): Buffer {
  const encoded = encodedItems.get(item) ?? Buffer.from(`data: ${JSON.stringify(item)}\n\n`);
  encodedItems.set(item, encoded);
  return encoded;
}

function encode(item: unknown): Buffer {
  if (!isTrackedEnvelope(item)) return dataOf(item as object);
  return Buffer.concat([Buffer.from(`id: ${item[0]}\n`), dataOf(item[1] as object)]);
}

const eventsPerTurn = 25;
let batch = { size: 0, turn: Promise.resolve() };

/** Node writes to sockets once no promise is left to run. In one batch, no subscriber's event would leave before the last's. */
function inTurn(): Promise<void> {
  if (batch.size === eventsPerTurn) batch = { size: 0, turn: batch.turn.then(() => nextTurn()) };
  batch.size += 1;
  return batch.turn;
}

/**
 * Server-sent events as tRPC's clients read them. Its own producer takes each event through three streams and a timer,
 * which for many subscribers costs far more than the sockets do. When one of `endings` fires the stream ends without a
 * last word, so that its reader reconnects.
 */
export function eventStream(source: EventSource, endings: AbortSignal[]): Response {
  const ended = new AbortController();
  const outside = AbortSignal.any(endings);
  let open = true;
  let ping: NodeJS.Timeout | undefined;
  let onRoom: (() => void) | undefined;

  function release(): void {
    open = false;
    ended.abort();
    clearInterval(ping);
    onRoom?.();
  }

  function finish(controller: Controller, lastWord?: Buffer): void {
    if (!open) return;
    if (lastWord) controller.enqueue(lastWord);
    controller.close();
    release();
  }

  async function pump(controller: Controller): Promise<void> {
    const hasRoom = (): boolean => (controller.desiredSize ?? 0) > 0;
    controller.enqueue(named("connected", clientOptions));
    ping = setInterval(() => hasRoom() && controller.enqueue(named("ping")), pingMs);
    for await (const item of await source.open(ended.signal)) {
      await inTurn();
      if (!open) return;
      controller.enqueue(encode(item));
      ping.refresh();
      if (!hasRoom()) await new Promise<void>((resolve) => (onRoom = resolve));
    }
  }

  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      if (outside.aborted) return finish(controller);
      outside.addEventListener("abort", () => finish(controller), { signal: ended.signal });
      pump(controller).then(
        () => finish(controller, named("return")),
        (error: unknown) => open && finish(controller, named("serialized-error", source.describe(error))),
      );
    },
    pull: () => onRoom?.(),
    cancel: release,
  });
  return new Response(body, { headers });
}
