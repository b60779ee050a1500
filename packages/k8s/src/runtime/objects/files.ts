import { placeholders, type RenderedFile, type RenderedProcess, type Rendering, refuseField } from "@airfield/domain";
import { roles } from "../names.ts";
import { type Manifest, metadataOf } from "./manifest.ts";

export const folders = { files: "/etc/airfield", state: "/var/lib/airfield" };

/** In one pass, so that a value which looks like a placeholder stays as it is. */
export function fill(text: string, internalUrl: string, own: Record<string, string> = {}): string {
  const values: Record<string, string> = {
    [placeholders.filesDir]: folders.files,
    [placeholders.stateDir]: folders.state,
    [placeholders.internalUrl]: internalUrl,
    ...own,
  };
  return text.replace(/\$\([A-Z_]+\)/g, (placeholder) => values[placeholder] ?? placeholder);
}

export function checkFileNames({ files }: Rendering): void {
  const index = files.findIndex(({ name }) => !/^[A-Za-z0-9][\w.-]{0,199}$/.test(name));
  if (index < 0) return;
  throw refuseField(`files[${index}].name`, `${JSON.stringify(files[index]?.name)} is not a plain file name.`);
}

/** Those that its arguments name, and that these name in turn. So the scheduler holds no CA key. */
function filesOf({ files }: Rendering, { args, primer }: RenderedProcess): RenderedFile[] {
  const texts = [...args, ...(primer?.args ?? [])];
  const needed = new Set<RenderedFile>();
  for (const text of texts) {
    for (const file of files) {
      if (needed.has(file) || !text.includes(`${placeholders.filesDir}/${file.name}`)) continue;
      needed.add(file);
      if (file.templated) texts.push(file.content);
    }
  }
  return [...needed];
}

/** `kept` is what pods of an earlier revision read when they restart, in base64. */
export function filesSecret(
  rendering: Rendering,
  process: RenderedProcess,
  internalUrl: string,
  kept: Record<string, string> = {},
): Manifest<"Secret"> {
  const entries = filesOf(rendering, process).map(({ name, content, templated }) => [
    name,
    Buffer.from(templated ? fill(content, internalUrl) : content).toString("base64"),
  ]);
  return {
    kind: "Secret",
    metadata: metadataOf(rendering.clusterId, roles[process.component]),
    data: { ...kept, ...Object.fromEntries(entries) },
  };
}
