import { errorMessage } from "@airfield/domain";

export interface Verdict {
  status: "ok" | "warning" | "broken";
  detail: string;
  /** Null when there is nothing to do, or the detail says it. */
  remedy: string | null;
}

export type Finding = Verdict & { name: string };

export function ok(detail: string): Verdict {
  return { status: "ok", detail, remedy: null };
}

export function warning(detail: string, remedy: string): Verdict {
  return { status: "warning", detail, remedy };
}

export function broken(detail: string, remedy: string | null): Verdict {
  return { status: "broken", detail, remedy };
}

/** A check may throw what `up` would throw, so that both give the same advice. */
export async function examine(name: string, check: () => Verdict | Promise<Verdict>): Promise<Finding> {
  try {
    return { name, ...(await check()) };
  } catch (error) {
    return { name, ...broken(errorMessage(error), null) };
  }
}
