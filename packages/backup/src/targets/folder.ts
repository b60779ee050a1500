import { createReadStream } from "node:fs";
import { mkdir, open, rename, rm, statfs, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type BackupTarget, storing, TargetError } from "./target.ts";

async function flush(folder: string): Promise<void> {
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

/** The bytes that must stay free on a disk of the given size. */
export type DiskReserve = (diskBytes: number) => number;

/** Looks before each part, since others write to the same disk meanwhile. */
async function* leaving(
  reserve: DiskReserve,
  folder: string,
  parts: AsyncIterable<Uint8Array>,
): AsyncIterable<Uint8Array> {
  for await (const part of parts) {
    const { bsize, blocks, bavail } = await statfs(folder);
    // Some network file systems report no size.
    if (blocks > 0 && bavail * bsize - part.length < reserve(blocks * bsize)) {
      throw Object.assign(new Error(`${folder} has ${bavail * bsize} bytes free.`), {
        code: "the disk is nearly full",
      });
    }
    yield part;
  }
}

export function folderTarget(root: string, reserve: DiskReserve = () => 0): BackupTarget {
  const partialOf = (name: string): string => join(root, `${name}.partial`);
  return {
    put: (name, content) =>
      storing(content, async (bytes) => {
        const path = join(root, name);
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        try {
          await writeFile(partialOf(name), leaving(reserve, root, bytes), { mode: 0o600, flush: true });
          await rename(partialOf(name), path);
        } finally {
          await rm(partialOf(name), { force: true });
        }
        await flush(dirname(path));
      }),

    async *get(name) {
      try {
        yield* createReadStream(join(root, name), { highWaterMark: 1024 ** 2 });
      } catch (error) {
        throw new TargetError("read", error);
      }
    },

    async remove(name) {
      try {
        for (const path of [partialOf(name), join(root, name)]) await rm(path, { force: true });
      } catch (error) {
        throw new TargetError("remove", error);
      }
    },

    close() {},
  };
}
