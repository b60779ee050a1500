import { isDeepStrictEqual } from "node:util";
import type { Probe } from "@airfield/local/supervisor";
import { untilPasses } from "./probe.ts";

/** Tries a probe until it has passed once. */
export class Confirmation {
  readonly #onPass: () => void;
  #passed: Probe | null;
  #trying: { probe: Probe; control: AbortController } | undefined;

  constructor(passed: Probe | null, onPass: () => void) {
    this.#passed = passed;
    this.#onPass = onPass;
  }

  get passed(): Probe | null {
    return this.#passed;
  }

  holds(probe: Probe | undefined): boolean {
    return probe === undefined || isDeepStrictEqual(probe, this.#passed);
  }

  forget(): void {
    this.#passed = null;
    this.#halt();
  }

  pursue(probe: Probe | undefined, possible: boolean): void {
    // A pass of an earlier probe must not count when that probe is declared again later.
    if (!isDeepStrictEqual(probe, this.#passed)) this.#passed = null;
    if (!possible || !isDeepStrictEqual(probe, this.#trying?.probe)) this.#halt();
    if (possible && probe !== undefined && this.#passed === null && this.#trying === undefined) void this.#try(probe);
  }

  #halt(): void {
    this.#trying?.control.abort();
    this.#trying = undefined;
  }

  async #try(probe: Probe): Promise<void> {
    this.#trying = { probe, control: new AbortController() };
    if (!(await untilPasses(probe, { signal: this.#trying.control.signal }))) return;
    this.#passed = probe;
    this.#onPass();
  }
}
