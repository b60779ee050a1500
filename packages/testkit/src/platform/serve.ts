import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";

export interface FetchServer {
  url: string;
  close(): Promise<void>;
}

function toRequest(incoming: IncomingMessage, origin: string, signal: AbortSignal): Request {
  const { method = "GET", url = "/" } = incoming;
  const headers = new Headers(incoming.headers as Record<string, string>);
  // As Next does.
  if (!headers.has("x-forwarded-for")) headers.set("x-forwarded-for", incoming.socket.remoteAddress ?? "");
  const body = method === "GET" || method === "HEAD" ? undefined : Readable.toWeb(incoming);
  return new Request(origin + url, { method, headers, body, signal, duplex: "half" } as RequestInit);
}

/** Serves a fetch handler on loopback. */
export async function serveFetch(handle: (request: Request) => Promise<Response>): Promise<FetchServer> {
  const server = createServer(async (incoming, outgoing) => {
    const closed = new AbortController();
    outgoing.on("close", () => closed.abort());
    const response = await handle(toRequest(incoming, url, closed.signal));
    outgoing.writeHead(response.status, [...response.headers].flat());
    // A client that hangs up ends the pipe with an error.
    await pipeline(
      response.body ? Readable.fromWeb(response.body as ReadableStream) : Readable.from([]),
      outgoing,
    ).catch(() => outgoing.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
