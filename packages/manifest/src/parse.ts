import { Composer, type CST, Lexer, LineCounter, Parser, type YAMLError } from "yaml";
import { type Budget, expand } from "./expand.ts";
import { maxCharacters, maxDepth, maxDocuments, maxValues } from "./limits.ts";
import { refuseLine, type Tree } from "./tree.ts";

// The library's own checks of keys and aliases take quadratic time; `expand` makes them instead.
const options = { schema: "core", merge: false, uniqueKeys: false, resolveKnownTags: false } as const;

/** The documents of a YAML or JSON text, without the empty ones. */
export function parseDocuments(text: string): Tree[] {
  const lines = new LineCounter();
  const lineAt = (offset: number): number => lines.linePos(offset).line;
  const budget: Budget = { values: maxValues, characters: maxCharacters };
  const trees: Tree[] = [];
  let count = 0;
  for (const document of new Composer(options).compose(tokens(text, lines))) {
    count += 1;
    if (count > maxDocuments) throw tooManyDocuments(lineAt(document.range[0]));
    const fault = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (fault !== undefined) throw refuseLine(lineAt(fault.pos[0]), syntaxMessage(fault));
    const tree = expand(document, lineAt, budget);
    if (tree.kind !== "scalar" || tree.value !== null) trees.push(tree);
  }
  return trees;
}

export function tooManyDocuments(line: number): Error {
  return refuseLine(line, `A file has at most ${maxDocuments} documents and list items. Split it.`);
}

/** Stops at the first sign of too much, before the composer recurses into it. */
function* tokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === "error") throw refuseLine(lines.linePos(token.offset).line, notYaml(token.message));
      yield token;
    }
    if (parser.stack.length > maxDepth + 2) {
      throw refuseLine(lines.linePos(parser.offset).line, `The file is nested more than ${maxDepth} levels deep.`);
    }
  }
  yield* parser.end();
}

function syntaxMessage({ code, message }: YAMLError): string {
  if (code === "TAB_AS_INDENT") return "YAML cannot be indented with tabs. Use spaces.";
  if (code === "TAG_RESOLVE_FAILED") return 'Tags are not supported. Put a value that starts with "!" in quotes.';
  return notYaml(message);
}

function notYaml(cause: string): string {
  return `The file is not valid YAML or JSON: ${cause.slice(0, 200)}.`;
}
