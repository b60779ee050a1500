import { fileURLToPath } from "node:url";
import { type DiskReserve, folderTarget } from "./folder.ts";
import type { S3Access } from "./s3.ts";
import type { BackupTarget } from "./target.ts";

export type { S3Access };

/** What a backup remembers of `url`, which is `file:///FOLDER` or `s3://BUCKET/PREFIX`. */
export function locationOf(url: string, { region, endpoint }: S3Access): string {
  return url.startsWith("s3:") ? `${url}?${new URLSearchParams({ region, ...(endpoint && { endpoint }) })}` : url;
}

/** Many services have an endpoint for each region. Within one region, the present endpoint is the one that works. */
function accessTo({ searchParams: remembered }: URL, present: S3Access): S3Access {
  const region = remembered.get("region") ?? present.region;
  if (region === present.region) return present;
  return { ...present, region, endpoint: remembered.get("endpoint") ?? undefined };
}

export async function openTarget(location: string, access: S3Access, reserve?: DiskReserve): Promise<BackupTarget> {
  const url = new URL(location);
  if (url.protocol === "file:") return folderTarget(fileURLToPath(url), reserve);
  // The SDK is large, and most installations never need it.
  const { s3Target } = await import("./s3.ts");
  const folders = url.pathname.split("/").filter(Boolean);
  return s3Target(url.host, folders.map((folder) => `${folder}/`).join(""), accessTo(url, access));
}
