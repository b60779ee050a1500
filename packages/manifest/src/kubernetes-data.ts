import type { JsonObject, JsonValue } from "@airfield/domain";
import { refuseLine, type Tree } from "./tree.ts";

const yes = /^(y|Y|yes|Yes|YES|on|On|ON)$/;
const no = /^(n|N|no|No|NO|off|Off|OFF)$/;
const integer = /^([-+]?)(?:0o?([0-7]+)|(0x[\da-fA-F]+|0b[01]+|[1-9]\d*))$/;

// kubectl reads YAML 1.1, and manifests are written for it: `defaultMode: 0644` is octal there, and `yes` is true.
function plainValue(source: string, parsed: unknown): unknown {
  if (yes.test(source) || no.test(source)) return yes.test(source);
  const [, sign, octal, other] = (/^[-+\d]/.test(source) && integer.exec(source.replaceAll("_", ""))) || [];
  if (sign === undefined) return parsed;
  return Number(octal === undefined ? other : `0o${octal}`) * (sign === "-" ? -1 : 1);
}

/** A document as kubectl would send it. `warn` gets the line of each number that had to be rounded. */
export function kubernetesData(tree: Tree, warn: (line: number) => void): JsonValue {
  if (tree.kind === "list") return tree.items.map((item) => kubernetesData(item, warn));
  if (tree.kind === "map") {
    const data: JsonObject = {};
    for (const [key, value] of tree.entries) data[key] = kubernetesData(value, warn);
    return data;
  }
  const value = tree.plain ? plainValue(tree.source, tree.value) : tree.value;
  if (typeof value === "string" && !value.isWellFormed()) {
    throw refuseLine(tree.line, "This holds half of a Unicode surrogate pair. Remove it.");
  }
  if (typeof value !== "number") return value as JsonValue;
  if (!Number.isFinite(value)) throw refuseLine(tree.line, "Kubernetes has no such number. If it is text, quote it.");
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) warn(tree.line);
  return value;
}
