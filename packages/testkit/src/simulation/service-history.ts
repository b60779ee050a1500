import type { Clock, TimeSpan } from "@airfield/domain";

/** When each cluster of a memory runtime has served. */
export class ServiceHistory {
  private readonly clock: Clock;
  private readonly spans = new Map<string, { from: Date; to?: Date }[]>();

  constructor(clock: Clock) {
    this.clock = clock;
  }

  note(clusterId: string, serves: boolean): void {
    const spans = this.spans.get(clusterId) ?? [];
    const open = spans.find(({ to }) => to === undefined);
    if (serves && !open) this.spans.set(clusterId, [...spans, { from: this.clock.now() }]);
    if (open && !serves) open.to = this.clock.now();
  }

  of(clusterId: string): TimeSpan[] {
    return (this.spans.get(clusterId) ?? []).map(({ from, to = this.clock.now() }) => ({ from, to }));
  }
}
