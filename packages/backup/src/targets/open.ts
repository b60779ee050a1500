import { fileURLToPath } from "node:url";
import { folderTarget } from "./folder.ts";
import type { S3Access } from "./s3.ts";
import type { BackupTarget } from "./target.ts";

export type { S3Access };

/** `location` is `file:///FOLDER` or `s3://BUCKET/PREFIX`. */
export async function openTarget(location: string, access: S3Access): Promise<BackupTarget> {
  const url = new URL(location);
  if (url.protocol === "file:") return folderTarget(fileURLToPath(url));
  // The SDK is large, and most installations never need it.
  const { s3Target } = await import("./s3.ts");
  const folders = url.pathname.split("/").filter(Boolean);
  return s3Target(url.host, folders.map((folder) => `${folder}/`).join(""), access);
}
