import { readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";

/** Process ids are reused, but never with the same start time in the same boot. */
export interface ProcessIdentity {
  pid: number;
  startTime: string;
  bootId: string;
}

export const currentBootId = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();

function readStat(pid: number): { exited: boolean; session: number; startTime: string } | undefined {
  let text: string;
  try {
    text = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch (error) {
    if (hasCode(error, "ENOENT") || hasCode(error, "ESRCH")) return undefined;
    throw error;
  }
  // The command's name comes before these fields, and may itself hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  // A container's first process may never reap. A zombie whose other threads still run still holds its ports.
  const exited = (fields[0] === "Z" || fields[0] === "X") && Number(fields[17]) <= 1;
  return { exited, session: Number(fields[3]), startTime: fields[19] ?? "" };
}

function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && "code" in error && error.code === code;
}

export function identify(pid: number): ProcessIdentity {
  return { pid, startTime: readStat(pid)?.startTime ?? "", bootId: currentBootId };
}

export function isRunning({ pid, startTime, bootId }: ProcessIdentity): boolean {
  const stat = bootId === currentBootId ? readStat(pid) : undefined;
  return stat !== undefined && stat.startTime === startTime && !stat.exited;
}

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch (error) {
    if (!hasCode(error, "ESRCH")) throw error;
  }
}

/** Only to the process itself, which knows best how to stop its children. */
export function signalProcess(identity: ProcessIdentity, signal: NodeJS.Signals): void {
  if (isRunning(identity)) send(identity.pid, signal);
}

/** For a process that runs or was seen to exit just now, so that its group id cannot have been reused. */
export function killProcessGroup({ pid }: ProcessIdentity): void {
  send(-pid, "SIGKILL");
}

/** For a process that exited unobserved. Its id may have been reused, so a leftover must also write to its log. */
export function killProvenLeftovers({ pid, bootId }: ProcessIdentity, logPath: string): void {
  if (bootId !== currentBootId) return;
  for (const candidate of readdirSync("/proc").map(Number).filter(Number.isInteger)) {
    if (readStat(candidate)?.session === pid && writesTo(candidate, logPath)) send(candidate, "SIGKILL");
  }
}

function writesTo(pid: number, path: string): boolean {
  try {
    return readlinkSync(`/proc/${pid}/fd/2`) === realpathSync(path);
  } catch {
    return false;
  }
}
