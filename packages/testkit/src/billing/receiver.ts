import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { PlatformEvent } from "@airfield/domain";
import { Webhook } from "standardwebhooks";

export interface Receiver {
  url: string;
  /** Set it to the hook's secret. */
  secret: string;
  /** The status to answer a verified event with. */
  answer: (event: PlatformEvent) => number | "hang";
  /** What every answer carries. */
  headers: Record<string, string>;
  /** Every request, whatever came of it. */
  requests: { headers: IncomingHttpHeaders; body: string; verified: boolean }[];
  /** The events that were verified and accepted, by id. */
  events: Map<string, PlatformEvent>;
  stop(): Promise<void>;
  start(): Promise<void>;
}

export function isSignedWith(
  secret: string,
  { headers, body }: Pick<Receiver["requests"][number], "headers" | "body">,
): boolean {
  try {
    new Webhook(secret).verify(body, headers as Record<string, string>);
    return true;
  } catch {
    return false;
  }
}

/** A billing system on loopback, which verifies with the Standard Webhooks library. */
export async function startReceiver(): Promise<Receiver> {
  const server = createServer(async (request, response) => {
    const received = { headers: request.headers, body: await text(request).catch(() => "") };
    const verified = isSignedWith(receiver.secret, received);
    receiver.requests.push({ ...received, verified });
    if (!verified) return void response.writeHead(401).end("bad signature");
    const event = JSON.parse(received.body) as PlatformEvent;
    const status = receiver.answer(event);
    if (status === "hang") return;
    if (status < 300) receiver.events.set(event.id, event);
    response.writeHead(status, receiver.headers).end(`answered ${status}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const receiver: Receiver = {
    url: `http://127.0.0.1:${port}/hooks`,
    secret: "",
    answer: () => 200,
    headers: {},
    requests: [],
    events: new Map(),
    start: async () => void (await once(server.listen(port, "127.0.0.1"), "listening")),
    async stop() {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  return receiver;
}
