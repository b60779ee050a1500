import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Stripe } from "stripe";

type StandInInvoice = Pick<
  Stripe.Invoice,
  "id" | "number" | "customer" | "status" | "collection_method" | "due_date" | "attempted" | "next_payment_attempt"
>;
type ErrorReport = Pick<Stripe.Events.V1BillingMeterErrorReportTriggeredEvent, "id" | "type" | "created" | "data">;

export interface StripeStandIn {
  url: string;
  /** What it has counted. */
  events: Stripe.Billing.MeterEvent[];
  customers: Map<string, { deleted?: true }>;
  invoices: Map<string, StandInInvoice>;
  /** Its reports of meter events that it took and then dropped. */
  errorReports: ErrorReport[];
  /** Stripe gives a 500 again for the same idempotency key. A 503 comes before the key is stored. */
  trouble?: "unavailable" | "internal errors" | "answers are lost";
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

function refusal(status: number, type: string, message: string, code?: string): Answer {
  return [status, { error: { type, message, code } }];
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

function customerNotFound({ payload }: Stripe.Billing.MeterEvent, idempotencyKey: string, at: Date): ErrorReport {
  const [created, error_message] = [at.toISOString(), `Customer ${payload.stripe_customer_id} was not found.`];
  const sample_errors = [{ error_message, request: { identifier: idempotencyKey } }];
  const error_types = [{ code: "meter_event_customer_not_found" as const, error_count: 1, sample_errors }];
  const window = { validation_start: created, validation_end: created };
  const data = {
    ...window,
    developer_message_summary: "There is 1 invalid event",
    reason: { error_count: 1, error_types },
  };
  return { id: `evt_${randomUUID()}`, type: "v1.billing.meter.error_report_triggered", created, data };
}

function read({ customers, invoices, errorReports }: StripeStandIn, { pathname, searchParams }: URL): Answer {
  if (pathname === "/v2/core/events") {
    const types = [...searchParams].flatMap(([name, value]) => (name.startsWith("types") ? value : []));
    const since = searchParams.get("created[gte]") ?? "";
    const data = errorReports.filter(({ type, created }) => types.includes(type) && created >= since);
    return [200, { data, next_page_url: null, previous_page_url: null }];
  }
  const [, kind, id = ""] = /^\/v1\/(customers|invoices)\/([^/]+)$/.exec(pathname) ?? [];
  if (kind === undefined) return refusal(404, "invalid_request_error", "No such route.");
  const found = (kind === "customers" ? customers : invoices).get(id);
  return found
    ? [200, { ...found, id }]
    : refusal(404, "invalid_request_error", `No such id: ${id}`, "resource_missing");
}

/** The part of Stripe's API that Airfield uses, on loopback. */
export async function startStripeStandIn(secretKey: string, now = (): Date => new Date()): Promise<StripeStandIn> {
  const answersByKey = new Map<unknown, Answer>();

  function answer({ method, url, headers }: IncomingMessage, form: URLSearchParams): Answer {
    if (standIn.trouble === "unavailable") return refusal(503, "api_error", "Try again later.");
    if (headers.authorization !== `Bearer ${secretKey}`)
      return refusal(401, "invalid_request_error", "Invalid API key.");
    if (method === "GET") return read(standIn, new URL(url ?? "", standIn.url));
    if (`${method} ${url}` !== "POST /v1/billing/meter_events")
      return refusal(404, "invalid_request_error", "No such route.");
    const flaw = headers["content-type"] === "application/x-www-form-urlencoded" ? flawOf(form) : "Not a form.";
    if (flaw !== undefined) return refusal(400, "invalid_request_error", flaw);
    const key = String(headers["idempotency-key"] ?? randomUUID());
    if (standIn.trouble === "internal errors" && !answersByKey.has(key))
      answersByKey.set(key, refusal(500, "api_error", "Something went wrong."));
    const earlier = answersByKey.get(key);
    if (earlier) return earlier;
    const event = meterEventOf(form);
    if (standIn.events.some(({ identifier }) => identifier === event.identifier)) {
      return refusal(400, "invalid_request_error", `An event already exists with identifier ${event.identifier}.`);
    }
    const customer = standIn.customers.get(event.payload.stripe_customer_id ?? "");
    if (customer && !customer.deleted) standIn.events.push(event);
    else standIn.errorReports.push(customerNotFound(event, key, now()));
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
    customers: new Map(),
    invoices: new Map(),
    errorReports: [],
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
  invoice: StandInInvoice,
  signedAt: Date = new Date(),
): Request {
  const created = Math.floor(signedAt.getTime() / 1000);
  const body = JSON.stringify({ id: `evt_${randomUUID()}`, object: "event", type, created, data: { object: invoice } });
  const signature = createHmac("sha256", secret).update(`${created}.${body}`).digest("hex");
  const headers = { "stripe-signature": `t=${created},v1=${signature}` };
  return new Request("http://127.0.0.1/api/stripe", { method: "POST", headers, body });
}
