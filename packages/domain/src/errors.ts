export type ErrorCode =
  "invalid" | "unauthenticated" | "forbidden" | "not_found" | "conflict" | "too_large" | "rate_limited" | "unavailable";

export interface FieldIssue {
  /** A path as the user would write it: `spec.network.dnsServiceIps[0]`. */
  field: string;
  /** The cause and the way out, without the field. */
  message: string;
}

/** A refusal whose message is safe to show to the caller. Any other error is a fault, and is only logged. */
export class AirfieldError extends Error {
  override readonly name = "AirfieldError";
  readonly code: ErrorCode;
  readonly issues: readonly FieldIssue[];

  constructor(code: ErrorCode, message: string, issues: readonly FieldIssue[] = []) {
    super(message);
    this.code = code;
    this.issues = issues;
  }
}

// By name, since a bundler may load this module more than once and break `instanceof`.
export function isAirfieldError(error: unknown): error is AirfieldError {
  return error instanceof Error && error.name === "AirfieldError";
}

export function refuseFields(issues: readonly FieldIssue[], code: ErrorCode = "invalid"): AirfieldError {
  const lines = issues.map(({ field, message }) => (field === "" ? message : `${field}: ${message}`));
  return new AirfieldError(code, lines.join("\n"), issues);
}

export function refuseField(field: string, message: string, code: ErrorCode = "invalid"): AirfieldError {
  return refuseFields([{ field, message }], code);
}

export function notFound(kind: string, name: string): AirfieldError {
  return new AirfieldError("not_found", `There is no ${kind} ${JSON.stringify(name)}.`);
}

export function fieldPath(segments: readonly PropertyKey[]): string {
  return segments
    .map((segment, index) => (typeof segment === "number" ? `[${segment}]` : `${index ? "." : ""}${String(segment)}`))
    .join("");
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A newer lease exists, so whoever gets this must stop writing. */
export class StaleEpochError extends Error {
  override readonly name = "StaleEpochError";
}
