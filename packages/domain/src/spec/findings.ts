import { AirfieldError, type FieldIssue, isAirfieldError, maxIssues } from "../errors.ts";
import type { Origins } from "./origins.ts";

export type Warn = (message: string) => void;

/** The refusal of one value, by a reader that does not know which field it came from. */
export function refusal(message: string): AirfieldError {
  return new AirfieldError("invalid", message);
}

/** Gathers issues and warnings, so that one answer names everything that is wrong. */
export class Findings {
  readonly issues: FieldIssue[] = [];
  readonly warnings: string[] = [];
  readonly origins: Origins = new Map();

  refuse(field: string, message: string): void {
    this.issues.push({ field, message });
  }

  warn(field: string, message: string): void {
    this.warnings.push(`${field}: ${message}`);
  }

  /** Gives undefined when the value is absent or was refused. */
  read<Raw, Value>(
    field: string,
    raw: Raw | null | undefined,
    reader: (raw: Raw, warn: Warn) => Value,
  ): Value | undefined {
    if (raw === null || raw === undefined) return undefined;
    // No more would be shown, and each refusal costs a stack trace.
    if (this.issues.length > maxIssues) return undefined;
    try {
      return reader(raw, (message) => this.warn(field, message));
    } catch (error) {
      if (!isAirfieldError(error)) throw error;
      this.refuse(field, error.message);
      return undefined;
    }
  }

  readEach<Value>(
    field: string,
    list: string[] | null | undefined,
    reader: (raw: string, warn: Warn) => Value,
  ): Value[] {
    return (list ?? [])
      .map((raw, index) => this.read(`${field}[${index}]`, raw, reader))
      .filter((value) => value !== undefined);
  }

  readSet(field: string, list: string[] | null | undefined, reader: (raw: string, warn: Warn) => string): string[] {
    const values = this.readEach(field, list, reader);
    const firstIndexes = new Map([...values.entries()].reverse().map(([index, value]) => [value, index]));
    return this.traced(
      field,
      [...firstIndexes].sort(([left], [right]) => (left < right ? -1 : 1)),
    );
  }

  /** Takes a list in its canonical order, each value with the index that it was written at. */
  traced(field: string, entries: [string, number][]): string[] {
    return entries.map(([value, written], index) => {
      this.origins.set(`${field}[${index}]`, { field: `${field}[${written}]` });
      return value;
    });
  }
}
