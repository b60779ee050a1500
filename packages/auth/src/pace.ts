import { setTimeout as sleep } from "node:timers/promises";
import { AirfieldError } from "@airfield/domain";

/** About twenty times what the heaviest request costs the process. */
const fullTurnMs = 300;
/** Ordinary requests stay below this, and never wait. */
const lightWeight = 0.1;
const longestWaitMs = 10_000;

/** Spaces out each caller's heavy requests, so that they take a small share of the process. The first goes at once. */
export class Pace {
  private readonly freeAt = new Map<string, number>();

  /** `weight` is 1 for a request at the limits. */
  async takeTurn(caller: string, weight: number, responseHeaders: Headers): Promise<void> {
    if (weight < lightWeight) return;
    const now = performance.now();
    for (const [other, time] of this.freeAt) if (time <= now) this.freeAt.delete(other);
    const waitMs = (this.freeAt.get(caller) ?? now) - now;
    if (waitMs > longestWaitMs) {
      responseHeaders.set("retry-after", String(Math.ceil(waitMs / 1000)));
      throw new AirfieldError("rate_limited", "Too many large requests at once. Send them one after another.");
    }
    this.freeAt.set(caller, now + waitMs + weight * fullTurnMs);
    if (waitMs > 0) await sleep(waitMs);
  }
}
