import { createReadStream } from "node:fs";
import { RefusedInput } from "./errors.ts";

const causes: Record<string, string> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder, not a file",
  EACCES: "may not be read by this user",
};

/** Reads the file that `flag` names, or stdin for "-", and stops as soon as it passes the limit. */
export async function readInput(flag: string, path: string, limitBytes: number = 256 * 1024): Promise<Buffer> {
  const name = path === "-" ? "The standard input" : JSON.stringify(path);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > limitBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    const code = error instanceof Error && "code" in error ? String(error.code) : String(error);
    throw new RefusedInput(`${flag}: ${name} ${causes[code] ?? `cannot be read (${code})`}.`);
  }
  if (size > limitBytes) {
    const limit = limitBytes >= 2 ** 20 ? `${limitBytes / 2 ** 20} MiB` : `${limitBytes / 1024} KiB`;
    throw new RefusedInput(`${flag}: ${name} is larger than the limit of ${limit}.`);
  }
  return Buffer.concat(chunks);
}

/** The same as text, decoded as a manifest is. */
export async function readText(flag: string, path: string, limitBytes?: number): Promise<string> {
  const [bytes, { decodeManifest }] = await Promise.all([
    readInput(flag, path, limitBytes),
    import("@airfield/manifest"),
  ]);
  try {
    return decodeManifest(bytes);
  } catch (error) {
    throw new RefusedInput(`${flag}: ${(error as Error).message}`);
  }
}
