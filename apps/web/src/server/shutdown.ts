import { subscribe } from "node:diagnostics_channel";
import type { ServerResponse } from "node:http";
import type { Socket } from "node:net";

function closeConnectionAfter(response: ServerResponse): void {
  const { socket } = response.req;
  if (response.headersSent) response.once("finish", () => socket.destroySoon());
  else response.setHeader("connection", "close");
}

/** Next owns the server, so this channel is the one place that sees every answer, pages and files included. */
export function endKeepAliveAt(shutdown: AbortSignal): void {
  // By socket, since a pipelined answer that never had its turn reports no end.
  const newest = new Map<Socket, ServerResponse>();
  subscribe("http.server.request.start", (message) => {
    const { socket, response } = message as { socket: Socket; response: ServerResponse };
    if (shutdown.aborted) return closeConnectionAfter(response);
    if (!newest.has(socket)) socket.once("close", () => newest.delete(socket));
    newest.set(socket, response);
  });
  shutdown.addEventListener("abort", () => newest.forEach(closeConnectionAfter));
}

/** Next exits once every connection has closed, which a live stream or a kept-alive socket would put off. */
export function shutdownSignal(graceSeconds: number): AbortSignal {
  const shutdown = new AbortController();
  endKeepAliveAt(shutdown.signal);
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.once(signal, () => {
      shutdown.abort();
      setTimeout(() => process.exit(0), graceSeconds * 1000);
    });
  }
  return shutdown.signal;
}
