import { z } from "zod";
import { size } from "./storage.ts";
import { count, duration } from "./values.ts";

function isLocation(text: string): boolean {
  const url = URL.parse(text);
  if (url === null || url.username || url.password || url.port || url.search || url.hash) return false;
  if (url.protocol === "file:") return text.startsWith("file:///");
  return (
    url.protocol === "s3:" && /^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/.test(url.host) && /^[\w./-]*$/.test(url.pathname)
  );
}

export const backupSettings = {
  AIRFIELD_BACKUP_URL: z
    .string()
    .refine(isLocation, "Use file:///FOLDER or s3://BUCKET/PREFIX.")
    .optional()
    .describe(
      "`file:///FOLDER` or `s3://BUCKET/PREFIX`; by default the home's `backups/`, and required without a home",
    ),
  AIRFIELD_BACKUP_S3_ENDPOINT: z
    .url({ protocol: /^https?$/, error: "Use an http or https URL." })
    .optional()
    .describe("The URL of an S3 service other than Amazon's"),
  AIRFIELD_BACKUP_S3_REGION: z
    .string()
    .default("us-east-1")
    .describe("The bucket's region; Amazon's are found without it"),
  AIRFIELD_BACKUP_S3_ACCESS_KEY_ID: z
    .string()
    .optional()
    .describe("Needed for a bucket; no other credentials are tried"),
  AIRFIELD_BACKUP_S3_SECRET_ACCESS_KEY: z.string().optional().describe("That key's secret"),
  AIRFIELD_BACKUP_QUOTA: size("20GiB").describe("For each organisation whose plan limits neither backups nor storage"),
  AIRFIELD_BACKUP_KEEP_AFTER_DELETION: duration("7d", 0).describe(
    "How long a deleted cluster's backups stay; may be `0s`",
  ),
  AIRFIELD_MAX_REVISION_GAP: count(2_000_000).describe("How far a move or restore may advance a datastore"),
};

export function incompleteBackupSettings(
  environment: Record<string, string | undefined>,
): { field: string; message: string }[] {
  if (!environment.AIRFIELD_BACKUP_URL?.startsWith("s3:")) return [];
  return ["AIRFIELD_BACKUP_S3_ACCESS_KEY_ID", "AIRFIELD_BACKUP_S3_SECRET_ACCESS_KEY"]
    .filter((field) => !environment[field])
    .map((field) => ({ field, message: "It is needed when AIRFIELD_BACKUP_URL names a bucket." }));
}
