import type { AppRouter, ErrorBody } from "@airfield/api";
import type { FieldIssue } from "@airfield/domain";
import { isTRPCClientError } from "@trpc/client";

/** Undefined when the API did not answer at all. */
export function errorCode(error: unknown): ErrorBody["code"] | undefined {
  return isTRPCClientError<AppRouter>(error) ? error.data?.code : undefined;
}

export function issuesOf(error: unknown): readonly FieldIssue[] {
  if (isTRPCClientError<AppRouter>(error)) return error.data?.issues ?? [];
  // What a form refuses by itself is an AirfieldError.
  return error instanceof Error && "issues" in error ? (error.issues as FieldIssue[]) : [];
}

export function describeError(error: unknown): string {
  if (isTRPCClientError(error) && errorCode(error) === undefined) {
    return "Airfield did not answer. Check your connection and try again.";
  }
  return error instanceof Object && "message" in error ? String(error.message) : String(error);
}

export function isAbout({ field }: FieldIssue, name: string): boolean {
  return field === name || field.startsWith(`${name}.`) || field.startsWith(`${name}[`);
}

/** What the API said about a field or any part of it. */
export function fieldError(error: unknown, name: string): string | undefined {
  const messages = issuesOf(error)
    .filter((issue) => isAbout(issue, name))
    .map(({ field, message }) => {
      const part = field.slice(name.length).replace(/^(\[\d+\])?\.?/, "");
      return part === "" ? message : `${part}: ${message}`;
    });
  return messages.join("\n") || undefined;
}
