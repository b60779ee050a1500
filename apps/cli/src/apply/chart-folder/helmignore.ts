import { posix } from "node:path";
import { RefusedInput } from "../../frame/index.ts";

/** The path is below the chart's folder, with forward slashes. */
export type Ignores = (path: string, isFolder: boolean) => boolean;

const literal = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** As Go's filepath.Match has it. Unlike in a shell, `*` matches a leading dot, and braces mean nothing. */
function patternOf(glob: string): RegExp {
  const source = glob.replace(/\\(.)|\[(\^?)((?:\\.|[^\]\\])+)\]|./gu, (part, escaped, not, members) => {
    if (part === "[" || part === "\\") throw new SyntaxError("It is not closed.");
    if (part === "*" || part === "?") return part === "*" ? "[^/]*" : "[^/]";
    if (members === undefined) return literal(escaped ?? part);
    return `[${not}${members.replace(/\\(.)|[^-]/gu, (each: string, inner?: string) => literal(inner ?? each))}]`;
  });
  return new RegExp(`^${source}$`, "u");
}

function ruleOf(line: string): Ignores {
  if (line.includes("**")) throw new SyntaxError("Helm takes no double star.");
  const [, not, glob = "", folderOnly] = /^(!?)(.*?)(\/?)$/s.exec(line) ?? [];
  const pattern = patternOf(glob.replace(/^\//, ""));
  return (path, isFolder) => {
    const matches = (isFolder || !folderOnly) && pattern.test(glob.includes("/") ? path : posix.basename(path));
    // Unlike in Git, "!" brings nothing back: it leaves out all that does not match.
    return not ? !matches : matches;
  };
}

export function readHelmignore(text: string): Ignores {
  const rules = [...text.split("\n"), "templates/.?*"].flatMap((written, index) => {
    const line = written.trim();
    try {
      return line === "" || line.startsWith("#") ? [] : [ruleOf(line)];
    } catch {
      const cause = `${JSON.stringify(line)} is no pattern that Helm takes. It knows *, ? and [a-z], but not **.`;
      throw new RefusedInput(`--chart: .helmignore, line ${index + 1}: ${cause}`);
    }
  });
  return (path, isFolder) => rules.some((rule) => rule(path, isFolder));
}
