import { type Actor, AirfieldError } from "@airfield/domain";

/** Each is in memory several times over until it is answered. */
const uploadsAtOnce = 3;
const longestWaitMs = 60_000;

const senders = new Set<string>();
const line = new Set<() => void>();

/** A request's place among the large ones. A person has one at a time, and so have an organisation's keys together. */
export class UploadTurn {
  private readonly responseHeaders: Headers;
  private sender: string | undefined;

  constructor(responseHeaders: Headers) {
    this.responseHeaders = responseHeaders;
  }

  /** Meanwhile the rest of the body stays with its sender. */
  async take(actor: Actor): Promise<void> {
    if (this.sender !== undefined) return;
    const sender = actor.kind === "apiKey" ? actor.organizationId : actor.id;
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const enter = (): void => {
      if (senders.size >= uploadsAtOnce || senders.has(sender)) return;
      line.delete(enter);
      senders.add(sender);
      this.sender = sender;
      resolve();
    };
    const timer = setTimeout(() => {
      line.delete(enter);
      this.responseHeaders.set("retry-after", "10");
      reject(new AirfieldError("rate_limited", "Too many large uploads are under way. Try again."));
    }, longestWaitMs);
    line.add(enter);
    enter();
    await promise.finally(() => clearTimeout(timer));
  }

  async endAfter(answer: Promise<Response>): Promise<Response> {
    try {
      const response = await answer;
      // A streamed answer begins before the work is done.
      return this.sender === undefined ? response : new Response(await response.arrayBuffer(), response);
    } finally {
      if (this.sender !== undefined && senders.delete(this.sender)) for (const enter of line) enter();
    }
  }
}
