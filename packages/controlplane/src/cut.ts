import type { Rendering } from "@airfield/domain";
import { digest } from "./files.ts";

/** Each new time replaces the API servers, and so ends every open connection. */
export function withCut(rendering: Rendering, cutAt: Date | null): Rendering {
  if (cutAt === null) return rendering;
  const since = (earlier: string): string => digest(`${earlier} ${cutAt.toISOString()}`);
  const processes = rendering.processes.map((each) =>
    each.component === "apiServer" ? { ...each, revision: since(each.revision) } : each,
  );
  return { ...rendering, processes, hash: since(rendering.hash) };
}
