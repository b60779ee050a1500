import http from "node:http";
import https from "node:https";
import { type DeliveryAttempt, errorMessage, type PlatformEvent } from "@airfield/domain";
import { type DestinationRules, guardedLookup, refusalOf } from "./destinations.ts";
import { retryAfterSeconds } from "./retry-after.ts";
import { signedHeaders } from "./signature.ts";

export interface SenderOptions extends DestinationRules {
  /** For the whole exchange, from the name lookup to the answer's last byte. */
  timeoutMs: number;
}

export interface SentAttempt extends DeliveryAttempt {
  /** For how many seconds the receiver asked to be left alone. */
  retryAfter: number;
}

const keptBytes = 1024;

async function startOf(response: http.IncomingMessage): Promise<string> {
  let kept = Buffer.alloc(0);
  try {
    for await (const chunk of response) {
      kept = Buffer.concat([kept, chunk]);
      if (kept.length > keptBytes) break;
    }
  } catch {
    // The status has decided already; an answer that breaks off is logged as far as it came.
  }
  return kept.toString("utf8", 0, keptBytes).replaceAll("\0", "\uFFFD");
}

function faultOf(status: number): string | null {
  if (status >= 200 && status < 300) return null;
  return `The receiver answered ${status}.${status >= 300 && status < 400 ? " Redirects are not followed." : ""}`;
}

function describe(error: unknown): string {
  return error instanceof AggregateError ? error.errors.map(errorMessage).join("; ") : errorMessage(error);
}

/** Sends events to one receiver over a kept connection. Its own agent ignores the environment's proxy. */
export class HookSender {
  private readonly url: URL;
  private readonly options: SenderOptions;
  private readonly transport: typeof http | typeof https;
  private readonly agent: http.Agent;

  constructor(url: string, options: SenderOptions) {
    this.url = new URL(url);
    this.options = options;
    this.transport = this.url.protocol === "https:" ? https : http;
    // Choosing the family is what makes Node take a list of addresses from the lookup.
    this.agent = new this.transport.Agent({ keepAlive: true, autoSelectFamily: true, lookup: guardedLookup(options) });
  }

  /** Never throws: whatever goes wrong is the attempt's error. */
  async send(event: PlatformEvent, secrets: readonly string[], stopping?: AbortSignal): Promise<SentAttempt> {
    const { timeoutMs } = this.options;
    const started = new Date();
    const deadline = AbortSignal.timeout(timeoutMs);
    const body = JSON.stringify(event);
    const signal = stopping ? AbortSignal.any([deadline, stopping]) : deadline;
    let outcome: Omit<SentAttempt, "startedAt" | "durationMs">;
    try {
      const response = await this.post(body, signedHeaders(event.id, body, secrets, started), signal);
      const status = response.statusCode ?? 0;
      const retryAfter = retryAfterSeconds(response.headers["retry-after"], new Date());
      outcome = { status, error: faultOf(status), response: await startOf(response), retryAfter };
    } catch (error) {
      const cutShort = deadline.aborted ? `No answer came within ${timeoutMs / 1000}s.` : "The worker was stopping.";
      outcome = { status: null, error: signal.aborted ? cutShort : describe(error), response: "", retryAfter: 0 };
    }
    return { ...outcome, startedAt: started.toISOString(), durationMs: Date.now() - started.getTime() };
  }

  close(): void {
    this.agent.destroy();
  }

  private post(body: string, signed: Record<string, string>, signal: AbortSignal): Promise<http.IncomingMessage> {
    return new Promise((resolve, reject) => {
      // An address in the URL is dialled without any lookup.
      const refusal = refusalOf(this.url.hostname, this.options.allowedCidrs);
      if (refusal !== undefined) throw new Error(refusal);
      const headers = { ...signed, "content-type": "application/json", "user-agent": "Airfield" };
      const request = this.transport.request(this.url, { method: "POST", agent: this.agent, headers, signal }, resolve);
      request.on("error", reject);
      // An answer that switches protocols gives neither a response nor an error.
      request.on("close", () => reject(new Error("The connection closed without an answer.")));
      request.end(body);
    });
  }
}
