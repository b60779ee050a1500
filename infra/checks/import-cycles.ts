import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

interface Import {
  from: string;
  to: string;
}

/** From each file or folder to the siblings that it imports, with one import that shows it. */
type Graph = Map<string, Map<string, Import>>;

// Read from the text, since a compiler drops the imports of types. `@/` is the portal's name for its `src`.
const ownImport = /\b(?:from |import |import\()"((?:\.\.?|@)\/[^"]+)"/g;

function importsOf(root: string, workspace: string): Import[] {
  const source = join(workspace, "src");
  const files = new Set(globSync(`${source}/**/*.{ts,tsx,js,mjs}`, { cwd: root, exclude: ["**/generated"] }).sort());
  return [...files].flatMap((from) =>
    [...readFileSync(join(root, from), "utf8").matchAll(ownImport)]
      .map(([, path = ""]) => (path.startsWith("@/") ? join(source, path.slice(2)) : join(dirname(from), path)))
      .filter((to) => files.has(to) && to !== from)
      .map((to) => ({ from, to })),
  );
}

/** The two entries of the deepest folder that holds both files. A folder's name ends in a slash. */
function siblingsOf({ from, to }: Import): [string, string] {
  const [left, right] = [from.split(/(?<=\/)/), to.split(/(?<=\/)/)];
  const depth = left.findIndex((name, index) => name !== right[index]) + 1;
  return [left.slice(0, depth).join(""), right.slice(0, depth).join("")];
}

function graphOf(imports: readonly Import[]): Graph {
  const graph: Graph = new Map();
  for (const each of imports) {
    const [from, to] = siblingsOf(each);
    graph.set(from, (graph.get(from) ?? new Map()).set(to, each));
  }
  return graph;
}

function shortestCycle(graph: Graph, start: string): Import[] | undefined {
  // A Map's loop also visits what is added meanwhile, so this searches breadth first.
  const paths = new Map<string, Import[]>([[start, []]]);
  for (const [entry, path] of paths) {
    for (const [next, by] of graph.get(entry) ?? []) {
      if (next === start) return [...path, by];
      if (!paths.has(next)) paths.set(next, [...path, by]);
    }
  }
  return undefined;
}

function describe(cycle: readonly Import[]): string {
  const entries = cycle.map((each) => siblingsOf(each)[0]);
  const lines = cycle.map(({ from, to }) => `  ${from} imports ${to}\n`);
  return `Import cycle: ${[...entries, entries[0]].join(" -> ")}\n${lines.join("")}`;
}

/**
 * The cycles among the entries of each folder in a workspace's `src`, in words. A folder counts as one entry, so this
 * finds cycles between files and between sibling folders, also those that lead through a file beside the folders.
 */
export function importCycles(root: string, workspace: string): string[] {
  const graph = graphOf(importsOf(root, workspace));
  const shown = new Set<string>();
  return [...graph.keys()].flatMap((entry) => {
    const cycle = shown.has(entry) ? undefined : shortestCycle(graph, entry);
    for (const each of cycle ?? []) shown.add(siblingsOf(each)[0]);
    return cycle ? [describe(cycle)] : [];
  });
}
