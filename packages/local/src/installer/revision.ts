import { createHash } from "node:crypto";

/** The supervisor restarts a process whose environment changed, so this ties it to what it reads only at start. */
export function revisionVariable(...inputs: unknown[]): Record<string, string> {
  return { SERVICE_REVISION: createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 16) };
}
