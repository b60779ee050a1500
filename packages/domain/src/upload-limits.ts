import { mebibyte } from "./billing/usage.ts";

/** What one bundle may be given. */
export const uploadLimits = {
  manifestBytes: 16 * mebibyte,
  archiveBytes: 16 * mebibyte,
  valuesBytes: mebibyte,
} as const;
