import type { AppRouter } from "@airfield/api";
import { isTRPCClientError } from "@trpc/client";

export interface Failure {
  /** The HTTP status of Airfield's answer. It is undefined when nothing, or something else, answered. */
  status: number | undefined;
  message: string;
  issues: readonly { field: string; message: string }[];
}

/** What went wrong in a call, or undefined when the error did not come from one. */
export function failureOf(error: unknown): Failure | undefined {
  if (!isTRPCClientError<AppRouter>(error)) return undefined;
  return { status: error.data?.httpStatus, message: error.message, issues: error.data?.issues ?? [] };
}

/** Whether the same call may succeed later: the server was away, busy or at fault. */
export function isTransient(error: unknown): boolean {
  const failure = failureOf(error);
  return failure !== undefined && (failure.status === undefined || failure.status === 429 || failure.status >= 500);
}
