import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { removeFolder, scratchFolder } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";

const script = `
  import { readdirSync } from "node:fs";
  import { folderTarget } from "@airfield/backup";
  const folder = process.argv[1];
  const target = folderTarget(folder, (diskBytes) => diskBytes / 4);
  async function* mebibytes(count) { while (count-- > 0) yield Buffer.alloc(2 ** 20); }
  const put = (name, count) => target.put(name, mebibytes(count)).then(() => "stored", ({ message }) => message);
  console.log(JSON.stringify([await put("first", 8), await put("second", 6), await put("third", 3), readdirSync(folder).sort()]));`;

it("stops a file that would eat into a disk's reserve, and keeps nothing of it", async () => {
  const folder = scratchFolder("disk");
  onTestFinished(() => removeFolder(folder));
  const onSmallDisk = 'mount -t tmpfs -o size=16m none "$1" && exec "$2" --input-type=module -e "$3" "$1"';
  const args = ["--map-root-user", "--mount", "sh", "-c", onSmallDisk, "sh", folder, process.execPath, script];
  const { stdout } = await promisify(execFile)("unshare", args, { cwd: import.meta.dirname });
  const refusal = "Could not write the backup's file (the disk is nearly full).";
  expect(JSON.parse(stdout)).toEqual(["stored", refusal, "stored", ["first", "third"]]);
});
