import { z } from "zod";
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
  AIRFIELD_BACKUP_URL: z.string().refine(isLocation, "Use file:///FOLDER or s3://BUCKET/PREFIX.").optional(),
  AIRFIELD_BACKUP_S3_ENDPOINT: z.url({ protocol: /^https?$/, error: "Use an http or https URL." }).optional(),
  AIRFIELD_BACKUP_S3_REGION: z.string().default("us-east-1"),
  AIRFIELD_BACKUP_S3_ACCESS_KEY_ID: z.string().optional(),
  AIRFIELD_BACKUP_S3_SECRET_ACCESS_KEY: z.string().optional(),
  AIRFIELD_BACKUP_KEEP_AFTER_DELETION: duration("7d", 0),
  AIRFIELD_MAX_REVISION_GAP: count(2_000_000),
};

export function incompleteBackupSettings(
  environment: Record<string, string | undefined>,
): { field: string; message: string }[] {
  if (!environment.AIRFIELD_BACKUP_URL?.startsWith("s3:")) return [];
  return ["AIRFIELD_BACKUP_S3_ACCESS_KEY_ID", "AIRFIELD_BACKUP_S3_SECRET_ACCESS_KEY"]
    .filter((field) => !environment[field])
    .map((field) => ({ field, message: "It is needed when AIRFIELD_BACKUP_URL names a bucket." }));
}
