import { createHash } from "node:crypto";
import { join } from "node:path";
import { renderControlPlane } from "@airfield/controlplane";
import { currentTemplateRevision, parseKubernetesSettings, withSortedKeys } from "@airfield/domain";
import { planOf } from "../../src/runtime/plan.ts";
import { baseCase, cases } from "./cases.ts";

export const pinsFolder = join(import.meta.dirname, "fixtures");

/** One line for each value, led by its path. */
function linesOf(value, path = ""): string[] {
  if (value === undefined) return [];
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0) {
    return [`${path}: ${JSON.stringify(value)}`];
  }
  return Object.entries(value).flatMap(([key, child]) => {
    if (!Array.isArray(value)) return linesOf(child, path ? `${path}.${key}` : key);
    return linesOf(child, typeof child === "object" ? `${path}[${key}]` : path);
  });
}

function objectsOf(rendering, settings) {
  const site = { namespace: undefined, objects: new Map(), pods: [] };
  const objects = [false, true].flatMap((priming) => {
    const step = { priming, controllersWait: false, outgoing: [], surging: ["apiServer"] };
    return planOf({ rendering, settings, site, step, internalUrl: "https://10.0.0.1:443" }).stages.flat();
  });
  return Object.fromEntries(objects.map((object) => [`${object.kind} ${object.metadata.name}`, object]));
}

const digestOf = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 12);

/** Lines by heading. */
function sectionsOf(templateRevision, name): Record<string, string[]> {
  const { input, settings } = cases[name];
  const rendering = renderControlPlane({ ...input, templateRevision });
  const objects = withSortedKeys(objectsOf(rendering, parseKubernetesSettings(settings)));
  const sections = {};
  for (const process of rendering.processes)
    sections[`Process ${process.component}`] = linesOf(withSortedKeys(process));
  for (const { name, content, templated } of rendering.files) {
    sections[`File ${name}${templated ? " (templated)" : ""}`] = content.trimEnd().split("\n");
  }
  for (const [heading, { data, ...object }] of Object.entries(objects)) {
    const files = Object.entries(data ?? {}).map(([file, content]) => `data.${file}: digest ${digestOf(content)}`);
    sections[heading] = [...linesOf(object), ...files].map((line) => line.replace(/^spec\.template\.spec\./, "pod."));
  }
  // The lines of a difference do not show a change of order.
  return { ...sections, "Digest of all the above": [digestOf([withSortedKeys(rendering.files), sections])] };
}

function difference(base, other) {
  const only = (sign, lines = [], others = []) =>
    lines.filter((line) => !others.includes(line)).map((line) => `${sign} ${line}`);
  return Object.keys({ ...base, ...other }).map((heading) => [
    heading,
    heading in other
      ? [...only("-", base[heading], other[heading]), ...only("+", other[heading], base[heading])]
      : ["(absent)"],
  ]);
}

function textOf(revision, name): string {
  const sections = sectionsOf(revision, name);
  const whole = name === baseCase;
  const shown = whole ? Object.entries(sections) : difference(sectionsOf(revision, baseCase), sections);
  const blocks = shown
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => `## ${heading}\n${lines.join("\n")}\n`);
  return [
    `# Template revision ${revision}: ${name}${whole ? "" : `, as it differs from ${baseCase}`}\n`,
    ...blocks,
  ].join("\n");
}

export const pins = Array.from({ length: currentTemplateRevision }, (_, index) => index + 1).flatMap((revision) =>
  Object.keys(cases).map((name) => ({
    revision,
    name,
    path: join(pinsFolder, String(revision), `${name}.txt`),
    render: () => textOf(revision, name),
  })),
);
