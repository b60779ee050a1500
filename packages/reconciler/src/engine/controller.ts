import type { WorkQueue } from "@airfield/jobs";
import type { ReconcilerServices } from "../ports.ts";

/** An id, or a record that has one. No two items of one controller with the same id run at once in a worker. */
export type Item = string | { id: string };

/** Every worker asks what is due, and runs it. */
export interface Scheduled<Due extends Item = Item> {
  name: string;
  /** The pause between two checks. Left out where others fill its queue. */
  everyMs?: number;
  /** Without it there is one item, which is due at every check. */
  due?(services: ReconcilerServices, now: Date): Promise<Due[]>;
  /** Left out where the items only go to the queue of another controller. */
  run?(services: ReconcilerServices, item: Due, stopping: AbortSignal): Promise<unknown>;
  /** In each worker. Without it there is no limit, so an item that hangs takes no slot from another. */
  concurrency?: number;
  /** Carries the ids of due items to whichever worker is free. The API may enqueue there too. */
  queue?: WorkQueue;
  /** The queue carries only what the API enqueues: each worker runs the due items itself. */
  inEveryWorker?: true;
}

/** Keeps something open or in memory for each target, for as long as this worker has the target. */
export interface Watcher<Target extends Item = Item> {
  name: string;
  everyMs: number;
  /** Without it, the one target is the worker itself. */
  targets?(services: ReconcilerServices): Promise<Target[]>;
  /** Only the worker with a target's leader lease watches it. Otherwise every worker does. */
  exclusive?: true;
  watch(services: ReconcilerServices, target: Target, ended: AbortSignal): Watch<Target>;
}

/** The runner repeats each of these by itself, so a slow one does not hold up the other. */
export interface Watch<Target extends Item = Item> {
  check(target: Target): Promise<unknown>;
  alongside?(): Promise<unknown>;
}

export type Controller = Scheduled | Watcher;

/** These two only check that the parts of a declaration agree on what an item is. */
export const scheduled = <Due extends Item = string>(controller: Scheduled<Due>): Controller => controller;
export const watcher = <Target extends Item = string>(controller: Watcher<Target>): Controller => controller;

export const idOf = (item: Item): string => (typeof item === "string" ? item : item.id);

/** For work that is due less often than its controller checks. Says whether the id's turn has come, and uses it up. */
export function atMostEvery(ms: number): (now: Date, id?: string) => boolean {
  const turns = new Map<string, number>();
  return (now, id = "") => {
    // Oldest first, so ids that never come again are forgotten too.
    for (const [earlier, at] of turns) {
      if (now.getTime() - at < ms) break;
      turns.delete(earlier);
    }
    if (turns.has(id)) return false;
    turns.set(id, now.getTime());
    return true;
  };
}
