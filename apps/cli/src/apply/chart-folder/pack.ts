import { existsSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { join, posix, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { formatBytes, isRecord, mebibyte, recordsIn, uploadLimits } from "@airfield/domain";
import { create, WriteEntry } from "tar";
import { parseDocument } from "yaml";
import { RefusedInput, readInput, readText, warn } from "../../frame/index.ts";
import { type Ignores, readHelmignore } from "./helmignore.ts";

type Files = Map<string, Buffer>;

/** Helm's own limit, which also ends the walk of a folder that was named by mistake. */
const unpackedBytes = 100 * mebibyte;
const ignoreHint = "List what it does not need in .helmignore.";

function refuse(cause: string): RefusedInput {
  return new RefusedInput(`--chart: ${cause}`);
}

async function* pathsIn(root: string, folder: string, ignores: Ignores): AsyncGenerator<string> {
  for (const name of (await readdir(join(root, folder))).sort()) {
    const path = posix.join(folder, name);
    const found = await stat(join(root, path)).catch(() => undefined);
    if (ignores(path, found?.isDirectory() ?? false)) continue;
    if (!found?.isFile() && !found?.isDirectory()) {
      throw refuse(`${JSON.stringify(path)} is a broken link, or neither a file nor a folder. ${ignoreHint}`);
    }
    const [target, parent] = await Promise.all([realpath(join(root, path)), realpath(join(root, folder))]);
    if ((parent + sep).startsWith(target + sep))
      throw refuse(`${JSON.stringify(path)} links to a folder that holds it.`);
    if (target !== join(parent, name) && !target.startsWith(root + sep)) {
      warn(`${path} is a link to ${target}, outside the chart. What is there is uploaded.`);
    }
    if (found.isDirectory()) yield* pathsIn(root, path, ignores);
    else yield path;
  }
}

async function filesOf(root: string): Promise<Files> {
  const rules = join(root, ".helmignore");
  const ignores = readHelmignore(existsSync(rules) ? await readText("--chart", rules) : "");
  const files: Files = new Map();
  let bytes = 0;
  for await (const path of pathsIn(root, "", ignores)) {
    const content = await readInput("--chart", join(root, path), unpackedBytes);
    bytes += content.length;
    if (bytes > unpackedBytes) throw refuse(`The folder holds over ${formatBytes(unpackedBytes)}. ${ignoreHint}`);
    files.set(path, content);
  }
  return files;
}

/** What is wrong with the file is for Helm to say. */
function fieldsOf(file: Buffer | undefined): Record<string, unknown> {
  const document = parseDocument(String(file ?? ""));
  const fields: unknown = document.errors.length === 0 && document.toJS();
  return isRecord(fields) ? fields : {};
}

function missingDependencies(files: Files): string[] {
  const vendored = [...files].flatMap(([path, content]) =>
    /^charts\/[^/]+\/Chart\.yaml$/.test(path)
      ? fieldsOf(content).name
      : (/^charts\/([^/]+?)(-v?\d+\.[^/]*)?\.tgz$/.exec(path)?.[1] ?? []),
  );
  const needed = ["Chart.yaml", "requirements.yaml"].flatMap((path) =>
    recordsIn(fieldsOf(files.get(path)).dependencies),
  );
  return [...new Set(needed.flatMap(({ name }) => (vendored.includes(name) ? [] : String(name))))];
}

/** The files that `helm package` would take. The same files give the same bytes, so a dry run's digest holds. */
export async function packFolder(folder: string): Promise<Buffer> {
  if (!existsSync(join(folder, "Chart.yaml"))) throw refuse(`${JSON.stringify(folder)} has no Chart.yaml.`);
  const files = await filesOf(await realpath(folder));
  if (!files.has("Chart.yaml")) throw refuse('.helmignore leaves out Chart.yaml. In Helm, "!" leaves out all else.');
  const missing = missingDependencies(files);
  if (missing.length > 0) {
    const cause = `The chart depends on ${missing.join(", ")}, which its charts/ folder lacks.`;
    throw refuse(`${cause} Run \`helm dependency build ${folder}\` first.`);
  }
  const entries = Array.from(
    files,
    ([path, content]) => new WriteEntry({ path: `chart/${path}`, mtime: new Date(0) }, content),
  );
  const archive = gzipSync(await buffer(create({}, entries)));
  if (archive.length <= uploadLimits.archiveBytes) return archive;
  throw refuse(
    `Packed, the chart is larger than the limit of ${formatBytes(uploadLimits.archiveBytes)}. ${ignoreHint}`,
  );
}
