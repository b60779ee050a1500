import { durationHint, formatDuration, parseDuration } from "../duration.ts";
import { readArgumentText } from "./extra-args.ts";
import { type Field, type Fields, mapFields } from "./field-types.ts";
import { type Findings, refusal } from "./findings.ts";
import { isRecord } from "./json.ts";
import { quoted } from "./wording.ts";

function readDuration(raw: string, min: string, max: string): string {
  const [seconds, least = 0, most = 0] = [raw.trim(), min, max].map(parseDuration);
  if (seconds === undefined) throw refusal(`${quoted(raw)} is not a duration. ${durationHint}`);
  if (seconds < least || seconds > most) throw refusal(`This must be from ${min} to ${max}.`);
  return formatDuration(seconds);
}

// Any text may end up on a command line.
function readByType(field: Field, path: string, given: unknown, findings: Findings): unknown {
  if (Array.isArray(given)) return findings.readEach(path, given, readArgumentText);
  if (typeof given !== "string") return given;
  if (field.type === "duration") return findings.read(path, given, (raw) => readDuration(raw, field.min, field.max));
  return field.type === "text" ? findings.read(path, given, readArgumentText) || undefined : given;
}

/** Adds to what readers of their own have `read` all other fields, each checked as its type asks. */
export function withPlainValues(
  fields: Fields,
  { path, given, read }: { path: string; given: unknown; read: unknown },
  findings: Findings,
): Record<string, unknown> {
  const [inputs, values] = [isRecord(given) ? given : {}, isRecord(read) ? read : {}];
  return mapFields(fields, (declared, name) => {
    const inner = { path: `${path}.${name}`, given: inputs[name], read: values[name] };
    if ("fields" in declared) {
      const absent = inner.read === null || !(inner.read ?? inner.given);
      return absent ? null : withPlainValues(declared.fields, inner, findings);
    }
    return name in values ? inner.read : readByType(declared, inner.path, inner.given, findings);
  });
}
