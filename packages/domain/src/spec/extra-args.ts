import { specLimits } from "./fields.ts";
import { type Findings, refusal } from "./findings.ts";

/** For text that ends up on a command line. Values are never echoed, since they may be secret. */
export function readArgumentText(raw: string): string {
  const text = raw.trim();
  if (/[\p{Cc}\p{Zl}\p{Zp}]/u.test(text)) throw refusal("This holds a line break or a control character. Remove it.");
  if (text.includes("$(")) throw refusal('This holds "$(", which would be expanded as a variable. Remove it.');
  return text;
}

/** Flags as `--name` or `--name=value`, sorted by name. Repeats keep their order, which can matter. */
export function readFlags(field: string, list: string[] | null | undefined, findings: Findings): string[] {
  const entries = (list ?? []).map((entry) => entry.trim());
  const flags: [string, number][] = [];
  for (let index = 0; index < entries.length; index += 1) {
    const [entry = "", next = ""] = entries.slice(index, index + 2);
    const valueFollows = /^--[\w-]+$/.test(entry) && /^[^-\p{Pd}]/u.test(next) && !/^[\w-]+=/.test(next);
    const flag = findings.read(`${field}[${index}]`, valueFollows ? `${entry}=${next}` : entry, readFlag);
    if (flag !== undefined) flags.push([flag, index]);
    if (valueFollows) index += 1;
  }
  flags.sort(([left], [right]) => Number(nameOf(left) > nameOf(right)) - Number(nameOf(left) < nameOf(right)));
  return findings.traced(field, flags);
}

function nameOf(flag: string): string {
  return flag.replace(/=.*/, "");
}

function readFlag(raw: string): string {
  const [, name, assigned, spaced] = /^--([a-z][a-z0-9_-]*)(?:=(.*)| +([^-= ]\S*))?$/.exec(readArgumentText(raw)) ?? [];
  if (name === undefined) throw refusal("Write one flag per entry, as --name or --name=value, the name in lower case.");
  const value = assigned ?? spaced;
  if (value?.includes(" --")) throw refusal("This looks like several flags. Give each its own entry.");
  const flag = `--${name.replaceAll("_", "-")}${value === undefined ? "" : `=${value}`}`;
  if (flag.length > specLimits.argument) throw refusal(`This must have at most ${specLimits.argument} characters.`);
  return flag;
}
