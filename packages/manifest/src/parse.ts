import { Composer, type CST, Lexer, LineCounter, Parser } from "yaml";
import { type Budget, expand } from "./expand.ts";
import { maxCharacters, maxDepth, maxDocuments, maxTokens, maxValues } from "./limits.ts";
import { pasteFault, syntaxFault } from "./syntax-faults.ts";
import { refuseLine, type Tree } from "./tree.ts";

// The library's own check for duplicate keys takes quadratic time; `expand` makes it instead.
const options = { schema: "core", merge: false, uniqueKeys: false, resolveKnownTags: false } as const;

interface Limits {
  documents?: number;
  /** Of one mapping or list. */
  entries?: number;
}

/** The documents of a YAML or JSON text, without the empty ones. */
export function parseDocuments(
  text: string,
  { documents: limit = maxDocuments, entries = Infinity }: Limits = {},
): Tree[] {
  const lines = new LineCounter();
  const lineAt = (offset: number): number => lines.linePos(offset).line;
  const composer = composerOfFirstFaults();
  const budget: Budget = { values: maxValues, characters: maxCharacters };
  const trees: Tree[] = [];
  let count = 0;
  for (const document of composer.compose(tokens(text, lines, entries))) {
    count += 1;
    if (count > limit) throw tooManyDocuments(lineAt(document.range[0]), limit);
    const fault = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (fault !== undefined) throw syntaxFault(text, lineAt(fault.pos[0]), fault);
    const tree = expand(document, lineAt, budget);
    // Some pasted files are valid YAML by accident: one long text.
    const pasted = tree.kind === "scalar" && tree.value !== null ? pasteFault(text) : undefined;
    if (pasted !== undefined) throw pasted;
    if (tree.kind !== "scalar" || tree.value !== null) trees.push(tree);
  }
  return trees;
}

export function tooManyDocuments(line: number, limit: number): Error {
  return refuseLine(line, `A file has at most ${limit} documents and list items. Split it.`);
}

/** A composer makes an Error for every fault, with no option to stop: seconds and a gigabyte for a file full of them. */
function composerOfFirstFaults(): Composer {
  type OnError = (source: unknown, code: string, message: string, warning?: boolean) => void;
  const composer = new Composer(options);
  const record: OnError = Reflect.get(composer, "onError");
  const seen = new Set<string>();
  const onError: OnError = (source, code, message, warning) => {
    if (!seen.has(`${code} ${warning}`)) record(source, code, message, warning);
    seen.add(`${code} ${warning}`);
  };
  Reflect.set(composer, "onError", onError);
  return composer;
}

/** Stops at the first sign of too much, before the composer recurses into it. */
function* tokens(text: string, lines: LineCounter, maxEntries: number): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  const line = (): number => lines.linePos(parser.offset).line;
  let count = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === "error") throw syntaxFault(text, lines.linePos(token.offset).line, token);
      yield token;
    }
    count += 1;
    if (count > maxTokens) throw refuseLine(line(), `The file has over ${maxTokens} words and symbols. Split it.`);
    const open = parser.stack.at(-1);
    if (open !== undefined && "items" in open && open.items.length > maxEntries) {
      throw refuseLine(
        line(),
        `A mapping or list has over ${maxEntries} entries. No field of a cluster takes so many.`,
      );
    }
    if (parser.stack.length > maxDepth + 2) {
      throw refuseLine(line(), `The file is nested more than ${maxDepth} levels deep.`);
    }
  }
  yield* parser.end();
}
