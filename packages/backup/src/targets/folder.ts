import { createReadStream } from "node:fs";
import { mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type BackupTarget, storing, TargetError } from "./target.ts";

async function flush(folder: string): Promise<void> {
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

export function folderTarget(root: string): BackupTarget {
  const partialOf = (name: string): string => join(root, `${name}.partial`);
  return {
    put: (name, content) =>
      storing(content, async (bytes) => {
        const path = join(root, name);
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        try {
          await writeFile(partialOf(name), bytes, { mode: 0o600, flush: true });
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
