import type { AppRouter, ErrorBody } from "@airfield/api";
import type { FieldIssue } from "@airfield/domain";
import { isTRPCClientError } from "@trpc/client";
import { fieldLabel, inPortalWords, isAbout } from "./portal-words.ts";

export { isAbout };

/** Undefined when the API did not answer at all. */
export function errorCode(error: unknown): ErrorBody["code"] | undefined {
  return isTRPCClientError<AppRouter>(error) ? error.data?.code : undefined;
}

export function issuesOf(error: unknown): readonly FieldIssue[] {
  if (isTRPCClientError<AppRouter>(error)) return error.data?.issues ?? [];
  // What a form refuses by itself is an AirfieldError.
  return error instanceof Error && "issues" in error ? (error.issues as FieldIssue[]) : [];
}

/** By the field that the API refuses when someone else's change came first. */
const overtakenWords = new Map([
  [
    "resourceVersion",
    "Someone else changed this while the form was open, so nothing was saved. " +
      "The form now has their values, and your other edits. Check it, and save again.",
  ],
  [
    "previewDigest",
    "Something changed after this was shown, so nothing was saved. Try again to see what it would do now.",
  ],
]);

export function isOvertaken(error: unknown): boolean {
  return issuesOf(error).some(({ field }) => overtakenWords.has(field));
}

function messageOf(error: unknown): string {
  if (isTRPCClientError(error) && errorCode(error) === undefined) {
    return "Airfield did not answer. Check your connection and try again.";
  }
  return error instanceof Object && "message" in error ? String(error.message) : String(error);
}

export interface ErrorWording {
  /** The fields that show their own errors. */
  fields?: readonly string[];
  /** For a manifest, whose author knows its fields by their paths. */
  verbatim?: boolean;
}

export function describeError(error: unknown, { fields = [], verbatim }: ErrorWording = {}): string {
  const issues = issuesOf(error);
  const overtaken = overtakenWords.get(issues[0]?.field ?? "");
  if (overtaken && !verbatim) return overtaken;
  const lines = issues
    .filter((issue) => !fields.some((name) => isAbout(issue, name)))
    .map(({ field, message }) => (field === "" ? message : `${verbatim ? field : fieldLabel(field)}: ${message}`));
  const text = issues.length === 0 ? messageOf(error) : lines.join("\n");
  return verbatim ? text : inPortalWords(text);
}

/** What the API said about a field or any part of it. */
export function fieldError(error: unknown, name: string): string | undefined {
  const messages = issuesOf(error)
    .filter((issue) => isAbout(issue, name))
    .map(({ field, message }) => {
      const part = field.slice(name.length).replace(/^(\[\d+\])?\.?/, "");
      return part === "" ? message : `${part}: ${message}`;
    });
  const text = messages.join("\n");
  return (name === "manifest" || name === "values" ? text : inPortalWords(text)) || undefined;
}
