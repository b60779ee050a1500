import { isTrackedEnvelope } from "@trpc/server";

export interface EventSource {
  open(until: AbortSignal): Promise<AsyncIterable<unknown>>;
  /** What the reader is told of an error that ends the stream. */
  describe(error: unknown): object;
}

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

/**
 * Server-sent events as tRPC's clients read them. Its own producer takes each event through three streams and a timer,
 * which for many subscribers costs far more than the sockets do. When one of `endings` fires the stream ends without a
 * last word, so that its reader reconnects.
 */
export function eventStream(source: EventSource, endings: AbortSignal[]): Response {
  const ended = new AbortController();
  const until = AbortSignal.any([ended.signal, ...endings]);
  let items: AsyncIterator<unknown> | undefined;
  let ping: NodeJS.Timeout | undefined;

  function release(): void {
    ended.abort();
    clearInterval(ping);
    // Nobody is left to be told of an error.
    items?.return?.().catch(() => undefined);
  }

  function finish(controller: ReadableStreamDefaultController<Uint8Array>, lastWord?: Buffer): void {
    if (ended.signal.aborted) return;
    if (lastWord) controller.enqueue(lastWord);
    controller.close();
    release();
  }

  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      if (until.aborted) return finish(controller);
      until.addEventListener("abort", () => finish(controller), { once: true });
      controller.enqueue(named("connected", clientOptions));
      ping = setInterval(() => controller.desiredSize === 1 && controller.enqueue(named("ping")), pingMs);
    },
    async pull(controller) {
      try {
        items ??= (await source.open(until))[Symbol.asyncIterator]();
        const next = await items.next();
        if (until.aborted) release();
        else if (next.done) finish(controller, named("return"));
        else {
          controller.enqueue(encode(next.value));
          ping?.refresh();
        }
      } catch (error) {
        if (!until.aborted) finish(controller, named("serialized-error", source.describe(error)));
      }
    },
    cancel: release,
  });
  return new Response(body, { headers });
}
