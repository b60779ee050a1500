// Pure comparisons. Each gives what is wrong, in sentences.
import { isDeepStrictEqual } from "node:util";
import { type OutageView, type PlatformEvent, probeIntervalSeconds } from "@airfield/domain";
import type { Freeze } from "./faults.ts";

export interface Metered {
  clusterId: string;
  controlPlaneSeconds: number;
  asleepSeconds: number;
  outageSeconds: number;
  storageByteSeconds: string;
}

const meters = ["controlPlaneSeconds", "asleepSeconds", "outageSeconds", "storageByteSeconds"] as const;
const onceInALife = ["cluster.created", "cluster.deletion_requested", "cluster.deleted"];

function eventsOf(events: PlatformEvent[], clusterId: string, type: string): PlatformEvent[] {
  return events.filter((event) => event.type === type && event.data.clusterId === clusterId);
}

/** `stored` is one organisation's, in order. Every cluster has been deleted. */
export function eventFaults(stored: PlatformEvent[], delivered: Map<string, PlatformEvent>, ids: string[]): string[] {
  const gap = stored.findIndex(({ sequence }, index) => sequence !== index + 1);
  const undelivered = stored.filter((event) => !isDeepStrictEqual(delivered.get(event.id), event));
  const invented = [...delivered.keys()].filter((id) => !stored.some((event) => event.id === id));
  const miscounted = ids.flatMap((id) =>
    onceInALife.flatMap((type) => {
      const { length } = eventsOf(stored, id, type);
      return length === 1 ? [] : [`Cluster ${id} has ${length} events ${type}.`];
    }),
  );
  const backups = stored.filter(({ type, data }) => type.startsWith("backup.") && data.kind === "deletion");
  const served = ids.filter((id) => eventsOf(stored, id, "cluster.ready").length > 0);
  // A control plane that cannot be stopped at once is backed up early, and the final backup replaces that one.
  const unsaved = served.flatMap((id) => {
    const kept = eventsOf(backups, id, "backup.completed").length - eventsOf(backups, id, "backup.deleted").length;
    return kept === 1 ? [] : [`Cluster ${id} has served, and has ${kept} final backups.`];
  });
  return [
    ...unsaved,
    ...(gap === -1 ? [] : [`Event ${gap + 1} is missing.`]),
    ...undelivered.map(({ sequence, type }) => `Event ${sequence}, ${type}, was not delivered as it is stored.`),
    ...invented.map((id) => `Event ${id} was delivered, and is not stored.`),
    ...miscounted,
  ];
}

function total(items: Metered[], clusterId: string, meter: (typeof meters)[number]): bigint {
  return items.reduce((sum, item) => sum + (item.clusterId === clusterId ? BigInt(item[meter]) : 0n), 0n);
}

/** A meter and its event read the clock one after the other, and a freeze can fall between them. */
function slackMs(time: number, freezes: Freeze[]): number {
  const around = freezes.filter(({ from, to }) => time >= from - 1000 && time <= to + 3000);
  return around.reduce((sum, { from, to }) => sum + to - from, 2000);
}

/** The hook's reports must equal the usage API, and each cluster's time must equal its life by its events. */
export function usageFaults(usage: Metered[], delivered: PlatformEvent[], ids: string[], freezes: Freeze[]): string[] {
  const reports = delivered.filter(({ type }) => type === "usage.reported");
  const reported = reports.flatMap(({ data }) => data.items as Metered[]);
  return [...new Set([...ids, ...[...usage, ...reported].map(({ clusterId }) => clusterId)])].flatMap((id) => {
    const faults = meters.flatMap((meter) => {
      const [billed, told] = [total(usage, id, meter), total(reported, id, meter)];
      return billed === told ? [] : [`Cluster ${id} has ${billed} ${meter}, and ${told} were reported.`];
    });
    const timeOf = (...types: string[]): number =>
      Math.min(...types.flatMap((type) => eventsOf(delivered, id, type)).map(({ timestamp }) => Date.parse(timestamp)));
    const end = timeOf("cluster.deletion_requested");
    const start = Math.min(end, timeOf("cluster.ready", "cluster.slept"));
    const billed = total(usage, id, "controlPlaneSeconds") + total(usage, id, "asleepSeconds");
    const out = total(usage, id, "outageSeconds");
    const seconds = Number(billed + out);
    if (Math.abs(seconds * 1000 - (end - start)) <= slackMs(start, freezes) + slackMs(end, freezes)) return faults;
    return [
      ...faults,
      `Cluster ${id} is billed for ${billed} s, was out for ${out} s, and lived for ${(end - start) / 1000} s.`,
    ];
  });
}

export interface Blackout {
  killedAt: number;
  startedAt: number;
  /** When a client was first answered again. */
  servedAt: number;
}

/** One cluster's outages must cover all the time without processes, and at most one probe more on each side. */
export function blackoutFaults(outages: OutageView[], { killedAt, startedAt, servedAt }: Blackout): string[] {
  const spans = outages.map(({ from, to }) => ({ from: Date.parse(from), to: Date.parse(to ?? "") }));
  // Meters count whole seconds.
  const outage = spans.find(({ from, to }) => from <= killedAt + 1000 && to >= startedAt);
  if (outage === undefined) return [`No outage that has ended covers the blackout: ${JSON.stringify(outages)}`];
  const excessMs = Math.max(killedAt - outage.from, outage.to - servedAt);
  return excessMs <= (probeIntervalSeconds + 1) * 1000 ? [] : [`The outage is ${excessMs / 1000} s too long.`];
}
