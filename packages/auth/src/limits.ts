import { hash } from "node:crypto";
import { AirfieldError, type RequestSource } from "@airfield/domain";
import type { SharedSettings } from "@airfield/settings";
import { RateLimiterMemory, RateLimiterRes } from "rate-limiter-flexible";
import { networkOf } from "./client-address.ts";

const windowSeconds = 60;
/** An office shares one address, and a stranger should not lock an account's owner out with a few guesses. */
const sharedFactor = 10;
const mailsPerHour = 100;

/** Counts that every portal process sees. */
export interface SharedCounters {
  /** Undefined when the count cannot be reached. */
  count(name: string, points: number, windowMs: number): Promise<{ total: number; leftMs: number } | undefined>;
}

/** Always counted in this process's memory too, so that it holds for each process while Valkey is down. */
class Limit {
  private readonly own: RateLimiterMemory;
  private readonly what: string;
  private readonly shared: SharedCounters | undefined;

  constructor(what: string, points: number, seconds: number, shared?: SharedCounters) {
    this.own = new RateLimiterMemory({ points, duration: seconds });
    this.what = what;
    this.shared = shared;
  }

  async spend(key: string, points: number, responseHeaders: Headers): Promise<void> {
    const waitMs = await this.waitAfter(key, points);
    if (waitMs === undefined) return;
    const seconds = Math.max(1, Math.ceil(waitMs / 1000));
    responseHeaders.set("retry-after", String(seconds));
    throw new AirfieldError("rate_limited", `Too many ${this.what}. Try again in ${seconds} s.`);
  }

  async refund(key: string): Promise<void> {
    await Promise.all([this.own.reward(key), this.countShared(key, -1)]);
  }

  private async waitAfter(key: string, points: number): Promise<number | undefined> {
    try {
      await this.own.consume(key, points);
    } catch (refusal) {
      if (refusal instanceof RateLimiterRes) return refusal.msBeforeNext;
      throw refusal;
    }
    const counted = await this.countShared(key, points);
    return counted && counted.total > this.own.points ? counted.leftMs : undefined;
  }

  private async countShared(key: string, points: number): ReturnType<SharedCounters["count"]> {
    // Keys hold mail addresses and links' tokens, which stay out of Valkey.
    return this.shared?.count(hash("sha256", `${this.what} ${key}`), points, this.own.duration * 1000);
  }
}

export class Limits {
  private readonly requests: Limit;
  private readonly attempts: Limit;
  private readonly sharedAttempts: Limit;
  private readonly mails: Limit;
  private readonly responses = new WeakMap<RequestSource, Headers>();

  constructor(settings: SharedSettings, counters?: SharedCounters) {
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
