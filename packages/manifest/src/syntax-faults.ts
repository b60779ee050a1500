import { lineAtOffset } from "./decode.ts";
import { refuseLine } from "./tree.ts";

const plainMessages: Record<string, string> = {
  TAB_AS_INDENT: "YAML cannot be indented with tabs. Use spaces.",
  TAG_RESOLVE_FAILED: 'Tags are not supported. Put a value that starts with "!" in quotes.',
};

const pasteLeftovers: readonly [RegExp, string][] = [
  [/^```/m, "This is a Markdown fence. Remove the lines with ```."],
  [/^[ \t]*\/\//m, 'Neither YAML nor JSON has "//" comments. Remove the line.'],
  [/^ *(-|"?[\w./-]+"?:)?\u00a0/m, "This line has a non-breaking space. Replace it with an ordinary one."],
];

/** A leftover further from the fault is not its cause: descriptions and scripts are full of such lines. */
const nearLines = 3;

export function syntaxFault(text: string, line: number, fault: { code?: string; message: string }): Error {
  const general = `The file is not valid YAML or JSON: ${fault.message.slice(0, 200)}.`;
  const skipped = Math.max(0, line - 1 - nearLines);
  const near = text
    .split("\n", line + nearLines)
    .slice(skipped)
    .join("\n");
  return pasteFault(near, skipped) ?? refuseLine(line, plainMessages[fault.code ?? ""] ?? general);
}

/** What copying from a web page leaves behind, which the parser's own message would not point to. */
export function pasteFault(text: string, linesBefore = 0): Error | undefined {
  const [first] = pasteLeftovers
    .map(([pattern, message]) => ({ offset: text.search(pattern), message }))
    .filter(({ offset }) => offset >= 0)
    .sort((one, other) => one.offset - other.offset);
  return first && refuseLine(linesBefore + lineAtOffset(text, first.offset), first.message);
}
