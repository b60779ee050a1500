import { Chance } from "./chance.ts";

export const targets = ["web", "worker", "supervisor", "valkey", "postgres", "etcd"] as const;
export type Target = (typeof targets)[number];

export interface Fault {
  target: Target;
  /** From the start of the drill. */
  atMs: number;
  /** Null for a kill. */
  freezeMs: number | null;
}

/** One fault falls in each slot. */
const slotMs = 6000;
/** The longest outlast a lease and every deadline of a single call, and reach into the next faults. */
const freezeMs = { least: 2000, most: 14_000 };

/** Each round strikes every target once, and a target is killed and frozen in turn. */
export function planFaults(seed: number, durationMs: number): Fault[] {
  const chance = new Chance(seed, "faults");
  const firstFrozen = chance.shuffled(targets).slice(0, targets.length / 2);
  const faults: Fault[] = [];
  for (let round = 0; ; round++) {
    for (const target of chance.shuffled(targets)) {
      if ((faults.length + 1) * slotMs > durationMs) return faults;
      const frozen = firstFrozen.includes(target) === (round % 2 === 0);
      const atMs = faults.length * slotMs + chance.between(0, slotMs - 1);
      faults.push({ target, atMs, freezeMs: frozen ? chance.between(freezeMs.least, freezeMs.most) : null });
    }
  }
}
