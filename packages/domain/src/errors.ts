export type ErrorCode =
  "invalid" | "unauthenticated" | "forbidden" | "not_found" | "conflict" | "too_large" | "rate_limited" | "unavailable";

export interface FieldIssue {
  /** A path as the user would write it: `spec.network.dnsServiceIps[0]`. */
  field: string;
  /** The cause and the way out, without the field. */
  message: string;
}

/** How many fields one refusal names. Whoever gathers issues can stop after one more. */
export const maxIssues = 20;
const longest = { key: 320, field: 500, issue: 1000, message: 8000 };

/** Cuts out the middle, since the way out comes last. */
export function shortened(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit / 2)}…${text.slice(1 - limit / 2)}`.toWellFormed();
}

function firstIssues(issues: readonly FieldIssue[]): FieldIssue[] {
  const shown = issues.slice(0, maxIssues).map(({ field, message }) => ({
    field: shortened(field, longest.field),
    message: shortened(message, longest.issue),
  }));
  return issues.length > maxIssues ? [...shown, { field: "", message: "More errors follow." }] : shown;
}

/**
 * A refusal whose message is safe to show to the caller, and short whatever the input was. Any other error is a fault,
 * and is only logged.
 */
export class AirfieldError extends Error {
  override readonly name = "AirfieldError";
  readonly code: ErrorCode;
  readonly issues: readonly FieldIssue[];

  constructor(code: ErrorCode, message: string, issues: readonly FieldIssue[] = []) {
    super(shortened(message, longest.message));
    this.code = code;
    this.issues = firstIssues(issues);
  }
}

// By name, since a bundler may load this module more than once and break `instanceof`.
export function isAirfieldError(error: unknown): error is AirfieldError {
  return error instanceof Error && error.name === "AirfieldError";
}

export function refuseFields(issues: readonly FieldIssue[], code: ErrorCode = "invalid"): AirfieldError {
  const lines = firstIssues(issues).map(({ field, message }) => (field === "" ? message : `${field}: ${message}`));
  return new AirfieldError(code, lines.join("\n"), issues);
}

export function refuseField(field: string, message: string, code: ErrorCode = "invalid"): AirfieldError {
  return refuseFields([{ field, message }], code);
}

export function notFound(kind: string, name: string): AirfieldError {
  return new AirfieldError("not_found", `There is no ${kind} ${JSON.stringify(name)}.`);
}

export function orNotFound<Found>(found: Found | undefined, kind: string, name: string): Found {
  if (found === undefined) throw notFound(kind, name);
  return found;
}

/** The request is valid, but the present state does not allow it. */
export function conflict(message: string): AirfieldError {
  return new AirfieldError("conflict", message);
}

export function fieldPath(segments: readonly PropertyKey[]): string {
  return segments
    .map((segment, index) =>
      typeof segment === "number" ? `[${segment}]` : `${index ? "." : ""}${shortened(String(segment), longest.key)}`,
    )
    .join("");
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A newer lease exists, so whoever gets this must stop writing. */
export class StaleEpochError extends Error {
  override readonly name = "StaleEpochError";
}
