/** Ends an event stream when `signal` fires, so that its reader reconnects. Other responses are left to finish. */
export function endingWith(signal: AbortSignal, response: Response): Response {
  if (response.body === null || response.headers.get("content-type") !== "text/event-stream") return response;
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  // A signal of its own per stream: Node warns about many listeners on a shared one.
  const piping = response.body.pipeTo(writable, { signal: AbortSignal.any([signal]), preventAbort: true });
  // Closing fails only when the reader has left already.
  piping.catch(() => writable.close()).catch(() => {});
  const headers = new Headers(response.headers);
  headers.set("connection", "close");
  return new Response(readable, { status: response.status, headers });
}
