import { formatBytes, quoted } from "@airfield/domain";
import { type ChartFiles, isChartPart } from "../archive.ts";
import { ChartError } from "../error.ts";
import { chartLimits } from "../limits.ts";

const referenceKeys = ["$ref", "$dynamicRef", "$recursiveRef"];
/** Helm has these built in, and would fetch any other. */
const knownDraft = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;

function leadsOutside(key: string, value: unknown): value is string {
  if (typeof value !== "string") return false;
  return key === "$schema" ? !knownDraft.test(value) : referenceKeys.includes(key) && !/^(#|$)/.test(value);
}

/**
 * Helm follows a schema's references to any file or URL, and has no setting against it. So they are taken out, which
 * leaves those parts of the values unchecked. Every key counts, since a reference can make a schema of any part.
 */
export function withoutOutsideReferences(given: ChartFiles): { files: ChartFiles; warnings: string[] } {
  const files = new Map(given);
  const warnings: string[] = [];
  const schemas = [...given].filter(([path]) => isChartPart(path, "values.schema.json"));
  if (schemas.reduce((sum, [, { length }]) => sum + length, 0) > chartLimits.schemaBytes) {
    throw new ChartError(
      `Its files values.schema.json have more than ${formatBytes(chartLimits.schemaBytes)} together.`,
    );
  }
  for (const [path, content] of schemas) {
    let outside: string | undefined;
    const kept = (key: string, value: unknown): unknown => {
      if (!leadsOutside(key, value)) return value;
      outside ??= value;
      return undefined;
    };
    try {
      // Written anew in any case, so that Helm cannot read it in another way than this did.
      files.set(path, Buffer.from(JSON.stringify(JSON.parse(new TextDecoder().decode(content)), kept)));
    } catch {
      throw new ChartError(`${quoted(path)} is not valid JSON.`);
    }
    if (outside === undefined) continue;
    warnings.push(`${quoted(path)} refers to ${quoted(outside)}, which is not read and so checks no value.`);
  }
  return { files, warnings };
}
