import { Composer, type CST, Lexer, LineCounter, Parser, Schema } from "yaml";
import { manifestText } from "./decode.ts";
import { type Budget, expand } from "./expand.ts";
import { type Limits, limitsForLength, maxDocumentTokens, maxLines } from "./limits.ts";
import { pasteFault, syntaxFault } from "./syntax-faults.ts";
import { refuseLine, type Tree } from "./tree.ts";

/** The library builds a quoted text by characters, each of which takes 32 bytes until a search joins them. */
function flattened(text: string): string {
  /^/.test(text);
  return text;
}

const schema: Schema = Object.create(new Schema({ schema: "core", merge: false, resolveKnownTags: false }), {
  [Symbol.for("yaml.scalar")]: { value: { resolve: flattened } },
});
// The library's own check for duplicate keys takes quadratic time; `expand` makes it instead.
const options = { schema, uniqueKeys: false };

/** The documents of a YAML or JSON file, without the empty ones. One at a time, since each takes much memory. */
export function* parseDocuments(input: Uint8Array | string, most: Limits): Generator<Tree> {
  const text = manifestText(input, most.bytes);
  const limits = limitsForLength(most, text.length);
  const lines = new LineCounter();
  const lineAt = (offset: number): number => lines.linePos(offset).line;
  const composer = composerOfFirstFaults();
  const budget: Budget = { values: limits.values, characters: limits.characters };
  let count = 0;
  for (const document of composer.compose(tokens(text, lines, limits))) {
    count += 1;
    if (count > limits.parts) throw tooManyDocuments(lineAt(document.range[0]), limits.documents);
    const fault = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (fault !== undefined) throw syntaxFault(text, lineAt(fault.pos[0]), fault);
    const tree = expand(document, lineAt, budget, limits);
    // Some pasted files are valid YAML by accident: one long text.
    const pasted = tree.kind === "scalar" && tree.value !== null ? pasteFault(text) : undefined;
    if (pasted !== undefined) throw pasted;
    if (tree.kind !== "scalar" || tree.value !== null) yield tree;
  }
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
function* tokens(text: string, lines: LineCounter, limits: Limits): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  const line = (): number => lines.linePos(parser.offset).line;
  let count = 0;
  let documentStart = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === "error") throw syntaxFault(text, lines.linePos(token.offset).line, token);
      if (token.type === "document") documentStart = count;
      yield token;
    }
    count += 1;
    if (count > limits.tokens) {
      throw refuseLine(line(), `The file has over ${limits.tokens} words and symbols. Split it.`);
    }
    if (count - documentStart > maxDocumentTokens) {
      const remedy = "If it is a List, make each item a document.";
      throw refuseLine(line(), `One document has over ${maxDocumentTokens} words and symbols. ${remedy}`);
    }
    // A text of many lines is one token, but costs memory for each of them.
    if (lines.lineStarts.length > maxLines)
      throw refuseLine(maxLines, `The file has over ${maxLines} lines. Split it.`);
    const open = parser.stack.at(-1);
    if (open !== undefined && "items" in open && open.items.length > limits.entries) {
      throw refuseLine(line(), `A mapping or list has over ${limits.entries} entries. No field takes so many.`);
    }
    if (parser.stack.length > limits.depth + 2) {
      throw refuseLine(line(), `The file is nested more than ${limits.depth} levels deep.`);
    }
  }
  yield* parser.end();
}
