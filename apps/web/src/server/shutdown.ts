import { subscribe } from "node:diagnostics_channel";
import type { ServerResponse } from "node:http";

/** Next owns the server, so this channel is the one place that sees every answer, pages and files included. */
function closeConnectionsAfterAnswering(): void {
  subscribe("http.server.request.start", (message) => {
    (message as { response: ServerResponse }).response.setHeader("connection", "close");
  });
}

/** Next exits once every connection has closed, which a live stream or a kept-alive socket would put off. */
export function shutdownSignal(graceSeconds: number): AbortSignal {
  const shutdown = new AbortController();
  shutdown.signal.addEventListener("abort", closeConnectionsAfterAnswering);
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.once(signal, () => {
      shutdown.abort();
      setTimeout(() => process.exit(0), graceSeconds * 1000);
    });
  }
  return shutdown.signal;
}
