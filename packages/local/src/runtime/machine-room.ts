import { availableParallelism, freemem, totalmem } from "node:os";
import { mebibyte, type RuntimeRoom } from "@airfield/domain";
import { readIfPresent } from "../machine/files.ts";

// A booting API server spends a good part of its time asleep between its own polls.
const bootsPerCore = 2;
/** For Postgres, etcd and the clusters that run already, which all grow. */
const reserveBytes = 256 * mebibyte;

/** The page cache in a cgroup's `memory.stat`, of version 1 or 2. */
export function pageCacheBytes(stat: string): number {
  const bytesOf = (name: string): number => {
    const line = new RegExp(`^total_${name} (\\d+)$`, "m").exec(stat) ?? new RegExp(`^${name} (\\d+)$`, "m").exec(stat);
    return Number(line?.[1] ?? 0);
  };
  return bytesOf("active_file") + bytesOf("inactive_file");
}

function ownMemoryStat(): string | undefined {
  const groups = readIfPresent("/proc/self/cgroup") ?? "";
  const version1 = /^\d+:memory:(.*)$/m.exec(groups)?.[1];
  const root = version1 === undefined ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
  const path = version1 ?? /^0::(.*)$/m.exec(groups)?.[1] ?? "";
  // A container may see its own group at the root, under the name that it has outside.
  return readIfPresent(`${root}${path}/memory.stat`) ?? readIfPresent(`${root}/memory.stat`);
}

function availableBytes(): number {
  const limit = process.constrainedMemory();
  const stat = limit > 0 && limit < totalmem() ? ownMemoryStat() : undefined;
  // Node counts a cgroup's page cache as taken, although it gives way and in time fills any limit.
  return stat === undefined ? freemem() : Math.min(freemem(), process.availableMemory() + pageCacheBytes(stat));
}

export function machineRoom(): RuntimeRoom {
  return {
    bootSlots: bootsPerCore * availableParallelism(),
    freeMemoryBytes: Math.max(0, availableBytes() - reserveBytes),
  };
}
