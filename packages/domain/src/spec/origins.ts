import { isAirfieldError, refuseFields } from "../errors.ts";

/** By a field of the canonical spec, whose lists are sorted, where the user wrote it. */
export type Origins = Map<string, { field: string; line?: number }>;

/** For `catch`: has a later refusal of the canonical spec name what was written. */
export function asWritten(origins: Origins | undefined): (error: unknown) => never {
  return (error) => {
    if (!isAirfieldError(error) || !error.issues.some(({ field }) => origins?.has(field))) throw error;
    const issues = error.issues.map((issue) => {
      const { field, line } = origins?.get(issue.field) ?? { field: issue.field };
      return { field, message: line === undefined ? issue.message : `${issue.message} (line ${line})` };
    });
    throw refuseFields(issues, error.code);
  };
}
