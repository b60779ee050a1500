import { isDeepStrictEqual } from "node:util";
import type { Confirming } from "@airfield/local/supervisor";
import { untilPasses } from "./probe.ts";

/** Tries each of its probes until it has passed once. */
export class Confirmation {
  readonly #onPass: () => void;
  #passed: Confirming | null;
  #trying: { probe: Confirming; control: AbortController } | undefined;

  constructor(passed: Confirming | null, onPass: () => void) {
    this.#passed = passed;
    this.#onPass = onPass;
  }

  get passed(): Confirming | null {
    return this.#passed;
  }

  holds(probe: Confirming | undefined): boolean {
    return probe === undefined || isDeepStrictEqual(probe, this.#passed);
  }

  forget(): void {
    this.#passed = null;
    this.#halt();
  }

  pursue(probe: Confirming | undefined): void {
    // A pass of an earlier probe must not count when that probe is declared again later.
    if (!isDeepStrictEqual(probe, this.#passed)) this.#passed = null;
    if (!isDeepStrictEqual(probe, this.#trying?.probe)) this.#halt();
    if (probe !== undefined && this.#passed === null && this.#trying === undefined) void this.#try(probe);
  }

  #halt(): void {
    this.#trying?.control.abort();
    this.#trying = undefined;
  }

  async #try(probe: Confirming): Promise<void> {
    this.#trying = { probe, control: new AbortController() };
    const { signal } = this.#trying.control;
    for (const each of [probe].flat()) if (!(await untilPasses(each, { signal }))) return;
    this.#passed = probe;
    this.#onPass();
  }
}
