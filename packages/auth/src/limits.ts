import { hash } from "node:crypto";
import { AirfieldError, type Logger, type RequestSource, withDeadline } from "@airfield/domain";
import type { SharedSettings } from "@airfield/settings";
import { RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from "rate-limiter-flexible";
import { networkOf } from "./client-address.ts";
import { Pace } from "./pace.ts";

const windowSeconds = 60;
/** An office shares one address, and a stranger should not lock an account's owner out with a few guesses. */
const sharedFactor = 10;
const mailsPerHour = 100;
const valkeyDeadlineMs = 500;

/** The Valkey in which every portal process counts. */
export interface SharedCounters {
  connection: { status: string };
  prefix: string;
}

type Sharing = SharedCounters & { log: Logger };

/** Always counted in this process's memory too, so that it holds for each process while Valkey is down. */
class Limit {
  private readonly what: string;
  private readonly own: RateLimiterMemory;
  private readonly shared: (Sharing & { limiter: RateLimiterRedis }) | undefined;

  constructor(what: string, points: number, duration: number, sharing?: Sharing) {
    this.what = what;
    this.own = new RateLimiterMemory({ points, duration });
    this.shared = sharing && {
      ...sharing,
      limiter: new RateLimiterRedis({
        points,
        duration,
        storeClient: sharing.connection,
        keyPrefix: `${sharing.prefix}:counts`,
      }),
    };
  }

  async spend(key: string, points: number, responseHeaders: Headers): Promise<void> {
    try {
      await this.own.consume(key, points);
      await this.share(key, (limiter, sharedKey) => limiter.consume(sharedKey, points));
    } catch (refusal) {
      if (!(refusal instanceof RateLimiterRes)) throw refusal;
      const seconds = Math.max(1, Math.ceil(refusal.msBeforeNext / 1000));
      responseHeaders.set("retry-after", String(seconds));
      throw new AirfieldError("rate_limited", `Too many ${this.what}. Try again in ${seconds} s.`);
    }
  }

  async refund(key: string): Promise<void> {
    await Promise.all([this.own.reward(key), this.share(key, (limiter, sharedKey) => limiter.reward(sharedKey))]);
  }

  private async share(key: string, count: (limiter: RateLimiterRedis, key: string) => Promise<unknown>): Promise<void> {
    if (this.shared === undefined || this.shared.connection.status === "reconnecting") return;
    const { limiter, log } = this.shared;
    // Keys hold mail addresses and links' tokens, which stay out of Valkey.
    const counting = count(limiter, hash("sha256", `${this.what} ${key}`));
    await withDeadline(counting, valkeyDeadlineMs, "Valkey").catch((error: unknown) => {
      if (error instanceof RateLimiterRes) throw error;
      log.warn({ error }, "could not add to a shared count");
    });
  }
}

export class Limits {
  private readonly requests: Limit;
  private readonly attempts: Limit;
  private readonly sharedAttempts: Limit;
  private readonly mails: Limit;
  private readonly pace = new Pace();
  private readonly responses = new WeakMap<RequestSource, Headers>();

  constructor(settings: SharedSettings, counters?: Sharing) {
    const signIns = settings.AIRFIELD_SIGN_IN_RATE_LIMIT;
    // This one guards the process's own time, and would cost every call a round trip if it were shared.
    this.requests = new Limit("requests", settings.AIRFIELD_API_RATE_LIMIT, windowSeconds);
    this.attempts = new Limit("attempts", signIns, windowSeconds, counters);
    this.sharedAttempts = new Limit("attempts", signIns * sharedFactor, windowSeconds, counters);
    this.mails = new Limit("invitations", mailsPerHour, 3600, counters);
  }

  /** Any refusal of this request writes its Retry-After into these headers. */
  answerThrough(source: RequestSource, responseHeaders: Headers): void {
    this.responses.set(source, responseHeaders);
  }

  /** Counts against a person or key, or else against the client's address. */
  async countRequests(source: RequestSource, actorId: string | undefined, calls: number): Promise<void> {
    await this.requests.spend(actorId ?? networkOf(source.ip), calls, this.headersOf(source));
  }

  /** Waits for a heavy request's turn. */
  takeTurn(source: RequestSource, actorId: string | undefined, weight: number): Promise<void> {
    return this.pace.takeTurn(actorId ?? networkOf(source.ip), weight, this.headersOf(source));
  }

  /** Counts a try at an account's password, or at a link. */
  async countAttempt(source: RequestSource, subject: string): Promise<void> {
    const network = networkOf(source.ip);
    const headers = this.headersOf(source);
    await this.sharedAttempts.spend(`from ${network}`, 1, headers);
    await this.attempts.spend(`${network} ${subject}`, 1, headers);
    await this.sharedAttempts.spend(`at ${subject}`, 1, headers);
  }

  /** Takes back an attempt that succeeded, so that only failures count. */
  async forgiveAttempt(source: RequestSource, subject: string): Promise<void> {
    const network = networkOf(source.ip);
    await this.sharedAttempts.refund(`from ${network}`);
    await this.attempts.refund(`${network} ${subject}`);
    await this.sharedAttempts.refund(`at ${subject}`);
  }

  /** Keeps invitations from being used to send mail in bulk. */
  async countInvitationMail(source: RequestSource, actorId: string): Promise<void> {
    await this.mails.spend(actorId, 1, this.headersOf(source));
  }

  private headersOf(source: RequestSource): Headers {
    return this.responses.get(source) ?? new Headers();
  }
}
