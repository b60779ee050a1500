import type { ReadySpan } from "@airfield/local/supervisor";

export type LoggedSpan = ReadySpan & { broken?: true };

const keptSpans = 64;
/** A supervisor that was frozen or gone for longer cannot say what its processes did meanwhile. */
const longestSilenceMs = 10_000;

/** When the processes of one group passed their readiness probes, also those that have since been replaced. */
export class ReadinessLog {
  readonly spans: LoggedSpan[];

  constructor(earlier: LoggedSpan[]) {
    this.spans = earlier;
  }

  note(process: string, passed: boolean, now = Date.now()): void {
    const last = this.spans.findLast((span) => span.process === process);
    const goesOn = last !== undefined && !last.broken && now - last.to <= longestSilenceMs;
    if (goesOn) Object.assign(last, passed ? { to: now } : { broken: true });
    else if (passed) this.spans.push({ process, from: now, to: now });
    if (this.spans.length <= keptSpans) return;
    const oldest = Math.min(...this.spans.map(({ to }) => to));
    this.spans.splice(
      this.spans.findIndex(({ to }) => to === oldest),
      1,
    );
  }
}
