import { formatBytes, quoted } from "@airfield/domain";
import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  visit,
  type YAMLMap,
} from "yaml";
import type { Limits } from "./limits.ts";
import { refuseLine, type Tree } from "./tree.ts";

/** What is left for the whole file. */
export type Budget = Pick<Limits, "values" | "characters">;

/** Resolves a document's aliases and merge keys, within limits, and refuses duplicate keys. */
export function expand(document: Document, lineAt: (offset: number) => number, budget: Budget, limits: Limits): Tree {
  let targets: Map<Alias, Node> | undefined;

  function expandNode(node: unknown, parentLine: number, depth: number): Tree {
    const line = isNode(node) && node.range ? lineAt(node.range[0]) : parentLine;
    const source = isScalar(node) ? (node.source ?? "") : "";
    budget.values -= 1;
    budget.characters -= source.length;
    if (budget.values < 0 || budget.characters < 0) {
      const limit = `${limits.values} values or ${formatBytes(limits.characters)}`;
      throw refuseLine(line, `With its aliases expanded, the file has over ${limit}. Split it.`);
    }
    if (depth > limits.depth) {
      throw refuseLine(line, `The file is nested more than ${limits.depth} levels deep, or an alias refers to itself.`);
    }
    if (isAlias(node)) {
      targets ??= aliasTargets(document);
      if (targets.has(node)) return expandNode(targets.get(node), line, depth);
      const cause = `The alias ${quoted(`*${node.source}`)} has no anchor before it in its document.`;
      throw refuseLine(line, `${cause} If it is a wildcard name, put it in quotes.`);
    }
    if (isMap(node)) return { kind: "map", line, entries: expandEntries(node, line, depth + 1) };
    if (isSeq(node)) return { kind: "list", line, items: node.items.map((item) => expandNode(item, line, depth + 1)) };
    const plain = isScalar(node) && node.type === "PLAIN" && node.tag === undefined;
    return { kind: "scalar", line, value: isScalar(node) ? node.value : null, source, plain };
  }

  function expandEntries(map: YAMLMap, line: number, depth: number): Map<string, Tree> {
    const own = new Map<string, Tree>();
    let merged: Map<string, Tree> | undefined;
    for (const pair of map.items) {
      const key = expandNode(pair.key, line, depth);
      if (key.kind !== "scalar") throw refuseLine(key.line, 'A key must be text. Is a "{{ template }}" left unfilled?');
      if (key.source === "__proto__") throw refuseLine(key.line, '"__proto__" cannot be a key. Remove it.');
      const value = expandNode(pair.value, key.line, depth);
      const earlier = own.get(key.source);
      if (earlier !== undefined) {
        throw refuseLine(
          key.line,
          `${quoted(key.source)} is a duplicate of the key on line ${earlier.line}. Keep one.`,
        );
      }
      value.line = key.line;
      if (key.source === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") {
        merged ??= new Map();
        mergeInto(merged, value, key.line);
      } else own.set(key.source, value);
    }
    return merged === undefined ? own : new Map([...merged, ...own]);
  }

  return expandNode(document.contents, 1, 0);
}

/** Of several merged mappings, the first that has a key wins. */
function mergeInto(merged: Map<string, Tree>, value: Tree, line: number): void {
  for (const source of value.kind === "list" ? value.items : [value]) {
    if (source.kind !== "map") throw refuseLine(line, 'The merge key "<<" takes a mapping, or a list of them.');
    for (const [key, entry] of source.entries) if (!merged.has(key)) merged.set(key, entry);
  }
}

function aliasTargets(document: Document): Map<Alias, Node> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  visit(document, {
    Node(_key, node): void {
      const target = isAlias(node) ? anchors.get(node.source) : undefined;
      if (isAlias(node) && target !== undefined) targets.set(node, target);
      else if (node.anchor !== undefined) anchors.set(node.anchor, node);
    },
  });
  return targets;
}
