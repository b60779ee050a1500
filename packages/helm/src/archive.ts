import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { formatBytes, quoted } from "@airfield/domain";
import { create, entriesSync, WriteEntry } from "tar";
import { ChartError } from "./error.ts";
import { chartLimits } from "./limits.ts";

/** By their paths below the chart's folder. */
export type ChartFiles = Map<string, Buffer>;

const packedSubchart = /^(charts\/[^/]+\/)*charts\/[^/_.][^/]*\.tgz$/;
const fileTypes = ["File", "OldFile", "ContiguousFile"];

/** Whether the path is `part`, or lies in the folder `part/`, of the chart or of any subchart. */
export function isChartPart(path: string, part: "values.schema.json" | "templates/" | "crds/"): boolean {
  const own = path.replace(/^(charts\/[^/]+\/)*/, "");
  return part.endsWith("/") ? own.startsWith(part) : own === part;
}

/** As Helm reads it: without the top folder, and with Windows' separators. */
function pathInChart(name: string): string {
  const path = posix.normalize(name.split(/[/\\]/).slice(1).join("/"));
  if (/^(\/|\.\.|\.$)|\/$|\p{Cc}/u.test(path)) {
    throw new ChartError(`${quoted(name)} is no path inside the chart's folder. Make the archive with helm package.`);
  }
  return path;
}

function* filesIn(tar: Buffer): Generator<[string, Buffer]> {
  // The library would inflate a second layer, past every limit.
  if (tar[0] === 0x1f) throw new Error("It is compressed twice.");
  for (const entry of entriesSync(tar, { strict: true, platform: "posix" })) {
    if (entry.type === "Directory") continue;
    if (!fileTypes.includes(entry.type)) {
      throw new ChartError(`${quoted(entry.path)} is a link or a device. Put the file itself into the chart.`);
    }
    const bytes = entry.bytes();
    yield [pathInChart(entry.path), Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)];
  }
}

/** In memory, and with each packed subchart as a folder. */
export async function unpackChart(archive: Uint8Array): Promise<ChartFiles> {
  const files: ChartFiles = new Map();
  const left = { bytes: chartLimits.unpackedBytes, files: chartLimits.files };

  async function unpack(packed: Uint8Array, folder: string): Promise<void> {
    const tar = await promisify(gunzip)(packed, { maxOutputLength: Math.max(left.bytes, 1) });
    left.bytes -= tar.length;
    for (const [name, content] of filesIn(tar)) {
      const path = folder + name;
      if (path.length > chartLimits.pathLength) {
        throw new ChartError(
          `A path in a chart has at most ${chartLimits.pathLength} characters, with its subcharts'.`,
        );
      }
      if (--left.files < 0) throw new ChartError(`A chart has at most ${chartLimits.files} files.`);
      if (packedSubchart.test(path)) await unpack(content, `${path}.d/`);
      else files.set(path, content);
    }
  }

  await unpack(archive, "").catch((error: NodeJS.ErrnoException) => {
    if (error instanceof ChartError) throw error;
    throw new ChartError(
      error.code === "ERR_BUFFER_TOO_LARGE"
        ? `A chart unpacks to at most ${formatBytes(chartLimits.unpackedBytes)}, with its subcharts.`
        : "It, or a subchart of it, is not a whole .tgz archive. Make one with helm package.",
    );
  });
  if (!files.has("Chart.yaml")) throw new ChartError("The archive has no Chart.yaml in its top folder.");
  return files;
}

export async function packChart(files: Iterable<[string, Uint8Array | string]>): Promise<Buffer> {
  const entries = Array.from(files, ([path, content]) => new WriteEntry({ path: `chart/${path}` }, content));
  return promisify(gzip)(await buffer(create({}, entries)), { level: 1 });
}
