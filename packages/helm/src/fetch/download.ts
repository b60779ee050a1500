import { createHash } from "node:crypto";
import { type AirfieldError, type ChartReference, errorMessage, formatBytes, refuseField } from "@airfield/domain";
import { type DestinationRules, guardedLookup, refusalOf } from "@airfield/hooks";
import { Agent, type Dispatcher, errors, request } from "undici";

export interface Answer {
  status: number;
  headers: Dispatcher.ResponseData["headers"];
  body: Buffer;
}

export interface Fetched {
  archive: Buffer;
  /** Where other versions of it are. */
  url: string;
}

interface Ask {
  maxBytes: number;
  headers?: Record<string, string | undefined>;
}

const maxRedirects = 5;

/** Without its query, which may be a credential. */
export function shown(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

export function refuseUrl(message: string): AirfieldError {
  return refuseField("chart.url", message);
}

export function basicLogin({ username, password }: ChartReference): string | undefined {
  if (username === undefined && password === undefined) return undefined;
  return `Basic ${Buffer.from(`${username ?? ""}:${password ?? ""}`).toString("base64")}`;
}

export function statusProblem(url: URL, status: number): string {
  return `${shown(url)} answered ${status}.${status === 401 ? " Give a username and password that it accepts." : ""}`;
}

export function bodyOf(url: URL, { status, body }: Answer): Buffer {
  if (status !== 200) throw refuseUrl(statusProblem(url, status));
  return body;
}

export function requireDigest(url: URL, body: Buffer, expected: string): Buffer {
  if (createHash("sha256").update(body).digest("hex") === expected.replace(/^sha256:/, "")) return body;
  throw refuseUrl(`${shown(url)} does not have the digest that its repository lists.`);
}

/** The requests of one fetch. Each of them, redirected ones too, obeys the rules for hooks' destinations. */
export class Downloads {
  private readonly rules: DestinationRules;
  private readonly agent: Agent;
  readonly signal: AbortSignal;

  constructor(rules: DestinationRules, signal: AbortSignal) {
    this.rules = rules;
    this.signal = signal;
    this.agent = new Agent({ connect: { autoSelectFamily: true, lookup: guardedLookup(rules) } });
  }

  async get(url: URL, ask: Ask, redirectsLeft = maxRedirects): Promise<Answer> {
    const answer = await this.exchange(url, ask);
    const { location } = answer.headers;
    if (answer.status < 300 || answer.status > 399 || typeof location !== "string") return answer;
    if (redirectsLeft === 0) throw refuseUrl(`${shown(url)} redirects more than ${maxRedirects} times.`);
    const next = linkedFrom(url, location);
    const authorization = next.origin === url.origin ? ask.headers?.authorization : undefined;
    return this.get(next, { ...ask, headers: { ...ask.headers, authorization } }, redirectsLeft - 1);
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  private async exchange(url: URL, { maxBytes, headers }: Ask): Promise<Answer> {
    try {
      // An address in the URL is dialled without any lookup.
      const refusal = refusalOf(url.hostname, this.rules.allowedCidrs);
      if (refusal !== undefined) throw new Error(refusal);
      const options = {
        dispatcher: this.agent,
        signal: this.signal,
        headers: { ...headers, "user-agent": "Airfield" },
      };
      const response = await request(url, options);
      const chunks: Buffer[] = [];
      let bytes = 0;
      for await (const chunk of response.body) {
        bytes += chunk.length;
        if (bytes > maxBytes) throw new Error(`It is larger than ${formatBytes(maxBytes)}.`);
        chunks.push(chunk);
      }
      return { status: response.statusCode, headers: response.headers, body: Buffer.concat(chunks) };
    } catch (error) {
      const late = this.signal.aborted || error instanceof errors.ConnectTimeoutError;
      const cause = late ? "It did not answer in time." : errorMessage(error);
      throw refuseUrl(`${shown(url)} cannot be fetched. ${cause}`);
    }
  }
}

/** A link in an answer from `from`. What began over TLS stays on it. */
export function linkedFrom(from: URL, link: string): URL {
  const next = URL.parse(link, from);
  if (next !== null && ["https:", from.protocol].includes(next.protocol)) return next;
  throw refuseUrl(`${shown(from)} leads to an address that is not https://.`);
}
