import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Stripe } from "stripe";

export interface StripeStandIn {
  url: string;
  /** What it has counted. */
  events: Stripe.Billing.MeterEvent[];
  trouble?: "unavailable" | "answers are lost";
  close(): Promise<void>;
}

type Answer = [status: number, body: object];

// The SDK's types are generated from Stripe's API description, so a change there fails the type check here.
const parameters: Record<keyof Stripe.Billing.MeterEventCreateParams, "required" | "optional"> = {
  event_name: "required",
  payload: "required",
  expand: "optional",
  identifier: "optional",
  timestamp: "optional",
};

function refusal(status: number, type: string, message: string): Answer {
  return [status, { error: { type, message } }];
}

function flawOf(form: URLSearchParams): string | undefined {
  const given = [...form.keys()].map((key) => key.replace(/\[.*/, ""));
  const unknown = given.find((name) => !(name in parameters));
  const [missing] =
    Object.entries(parameters).find(([name, need]) => need === "required" && !given.includes(name)) ?? [];
  if (unknown ?? missing) return `Unknown or missing parameter: ${unknown ?? missing}`;
  if ((form.get("identifier") ?? "").length > 100 || (form.get("event_name") ?? "").length > 100) return "Too long.";
  return ["timestamp", "payload[value]"].find((name) => !/^\d+$/.test(form.get(name) ?? "0"));
}

function meterEventOf(form: URLSearchParams): Stripe.Billing.MeterEvent {
  const created = Math.floor(Date.now() / 1000);
  const payload = [...form]
    .filter(([key]) => key.startsWith("payload["))
    .map(([key, value]) => [key.slice(8, -1), value]);
  return {
    object: "billing.meter_event",
    created,
    livemode: false,
    event_name: form.get("event_name") ?? "",
    identifier: form.get("identifier") ?? randomUUID(),
    timestamp: Number(form.get("timestamp") ?? created),
    payload: Object.fromEntries(payload),
  };
}

/** Stripe's `POST /v1/billing/meter_events`, on loopback. */
export async function startStripeStandIn(secretKey: string): Promise<StripeStandIn> {
  const answersByKey = new Map<unknown, Answer>();

  function answer({ method, url, headers }: IncomingMessage, form: URLSearchParams): Answer {
    if (standIn.trouble === "unavailable") return refusal(503, "api_error", "Try again later.");
    if (headers.authorization !== `Bearer ${secretKey}`)
      return refusal(401, "invalid_request_error", "Invalid API key.");
    if (`${method} ${url}` !== "POST /v1/billing/meter_events")
      return refusal(404, "invalid_request_error", "No such route.");
    const flaw = headers["content-type"] === "application/x-www-form-urlencoded" ? flawOf(form) : "Not a form.";
    if (flaw !== undefined) return refusal(400, "invalid_request_error", flaw);
    const key = headers["idempotency-key"] ?? randomUUID();
    const earlier = answersByKey.get(key);
    if (earlier) return earlier;
    const event = meterEventOf(form);
    if (standIn.events.some(({ identifier }) => identifier === event.identifier)) {
      return refusal(400, "invalid_request_error", `An event already exists with identifier ${event.identifier}.`);
    }
    standIn.events.push(event);
    answersByKey.set(key, [200, event]);
    return [200, event];
  }

  const server = createServer(async (request, response) => {
    const [status, body] = answer(request, new URLSearchParams(await text(request)));
    if (standIn.trouble === "answers are lost") response.destroy();
    else response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const standIn: StripeStandIn = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    events: [],
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  return standIn;
}

/** A request as Stripe sends one to a webhook endpoint. */
export function signedStripeEvent(
  secret: string,
  type: Stripe.Event.Type,
  invoice: Pick<Stripe.Invoice, "id" | "number" | "customer" | "next_payment_attempt">,
  signedAt: Date = new Date(),
): Request {
  const created = Math.floor(signedAt.getTime() / 1000);
  const body = JSON.stringify({ id: `evt_${randomUUID()}`, object: "event", type, created, data: { object: invoice } });
  const signature = createHmac("sha256", secret).update(`${created}.${body}`).digest("hex");
  const headers = { "stripe-signature": `t=${created},v1=${signature}` };
  return new Request("http://127.0.0.1/api/stripe", { method: "POST", headers, body });
}
