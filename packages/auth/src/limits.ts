import { AirfieldError, type RequestSource } from "@airfield/domain";
import type { SharedSettings } from "@airfield/settings";
import { RateLimiterMemory, RateLimiterRes } from "rate-limiter-flexible";
import { networkOf } from "./client-address.ts";

const windowSeconds = 60;
/** An office shares one address, and a stranger should not lock an account's owner out with a few guesses. */
const sharedFactor = 10;
const mailsPerHour = 100;

async function spend(
  limiter: RateLimiterMemory,
  key: string,
  points: number,
  what: string,
  responseHeaders: Headers,
): Promise<void> {
  try {
    await limiter.consume(key, points);
  } catch (refusal) {
    if (!(refusal instanceof RateLimiterRes)) throw refusal;
    const seconds = Math.max(1, Math.ceil(refusal.msBeforeNext / 1000));
    responseHeaders.set("retry-after", String(seconds));
    throw new AirfieldError("rate_limited", `Too many ${what}. Try again in ${seconds} s.`);
  }
}

/** Counted in each process's memory, so that the limits cost no round trip and hold while Valkey is down. */
export class Limits {
  private readonly requests: RateLimiterMemory;
  private readonly attempts: RateLimiterMemory;
  private readonly sharedAttempts: RateLimiterMemory;
  private readonly mails = new RateLimiterMemory({ points: mailsPerHour, duration: 3600 });
  private readonly responses = new WeakMap<RequestSource, Headers>();

  constructor(settings: SharedSettings) {
    const perMinute = (points: number): RateLimiterMemory => new RateLimiterMemory({ points, duration: windowSeconds });
    this.requests = perMinute(settings.AIRFIELD_API_RATE_LIMIT);
    this.attempts = perMinute(settings.AIRFIELD_SIGN_IN_RATE_LIMIT);
    this.sharedAttempts = perMinute(settings.AIRFIELD_SIGN_IN_RATE_LIMIT * sharedFactor);
  }

  /** Any refusal of this request writes its Retry-After into these headers. */
  answerThrough(source: RequestSource, responseHeaders: Headers): void {
    this.responses.set(source, responseHeaders);
  }

  /** Counts against a person or key, or else against the client's address. */
  async countRequests(source: RequestSource, actorId: string | undefined, calls: number): Promise<void> {
    await spend(this.requests, actorId ?? networkOf(source.ip), calls, "requests", this.headersOf(source));
  }

  /** Counts a try at an account's password, or at a link. */
  async countAttempt(source: RequestSource, subject: string): Promise<void> {
    const network = networkOf(source.ip);
    const headers = this.headersOf(source);
    await spend(this.sharedAttempts, `from ${network}`, 1, "attempts", headers);
    await spend(this.attempts, `${network} ${subject}`, 1, "attempts", headers);
    await spend(this.sharedAttempts, `at ${subject}`, 1, "attempts", headers);
  }

  /** Takes back an attempt that succeeded, so that only failures count. */
  async forgiveAttempt(source: RequestSource, subject: string): Promise<void> {
    const network = networkOf(source.ip);
    await this.sharedAttempts.reward(`from ${network}`);
    await this.attempts.reward(`${network} ${subject}`);
    await this.sharedAttempts.reward(`at ${subject}`);
  }

  /** Keeps invitations from being used to send mail in bulk. */
  async countInvitationMail(source: RequestSource, actorId: string): Promise<void> {
    await spend(this.mails, actorId, 1, "invitations", this.headersOf(source));
  }

  private headersOf(source: RequestSource): Headers {
    return this.responses.get(source) ?? new Headers();
  }
}
