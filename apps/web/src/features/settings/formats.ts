import { isRecord } from "@airfield/domain";

/** How a setting's value is written in a form and on the command line. Empty text is always null: the default. */
export interface Format {
  multiline?: boolean;
  show(value: unknown): string;
  /** Throws an Error that says what to write instead. The API checks everything beyond the shape. */
  read(text: string): unknown;
  flags(flag: string, value: unknown, before: unknown): string[];
}

function flagWith(flag: string, value: unknown): string[] {
  const word = String(value);
  return word.startsWith("-") ? [`--${flag}=${word}`] : [`--${flag}`, word];
}

function entriesOf(text: string, separator: RegExp): string[] {
  return text
    .split(separator)
    .map((entry) => entry.trim())
    .filter((entry) => entry !== "");
}

export const plain: Format = { show: String, read: (text) => text, flags: flagWith };

export const wholeNumber: Format = {
  ...plain,
  read: (text) => {
    if (!/^\d{1,9}$/.test(text)) throw new Error("Write a whole number.");
    return Number(text);
  },
};

export const onOff: Format = {
  show: (value) => (value ? "on" : ""),
  read: () => true,
  flags: (flag) => [`--${flag}`],
};

/** For what is on by default, so that off has to be said. */
export const yesNo: Format = {
  show: String,
  read: (text) => text === "true",
  flags: (flag, value) => [value ? `--${flag}` : `--no-${flag}`],
};

function listSplitBy(separator: RegExp, joiner: string): Format {
  return {
    multiline: joiner === "\n",
    show: (value) => (value as string[]).join(joiner),
    read: (text) => entriesOf(text, separator),
    flags: (flag, value) => (value as string[]).flatMap((entry) => flagWith(flag, entry)),
  };
}

export const shortList = listSplitBy(/[\s,]/, ", ");
export const longList = listSplitBy(/[\s,]/, "\n");
/** A flag's value may itself hold commas and spaces. */
export const flagList = listSplitBy(/\n/, "\n");

function pairsOf(readValue: (text: string) => unknown): Format {
  const entries = (value: unknown): [string, unknown][] => (isRecord(value) ? Object.entries(value) : []);
  return {
    multiline: true,
    show: (value) =>
      entries(value)
        .map((pair) => pair.join("="))
        .sort()
        .join("\n"),
    read: (text) => {
      const pairs = new Map<string, unknown>();
      for (const entry of entriesOf(text, /[\n,]/)) {
        const [, key, value = ""] = /^([^=\s]+)\s*=\s*(.*)$/.exec(entry) ?? [];
        if (key === undefined) throw new Error(`Write ${JSON.stringify(entry)} as name=value.`);
        if (pairs.has(key)) throw new Error(`${JSON.stringify(key)} is given twice. Keep one.`);
        pairs.set(key, readValue(value));
      }
      return Object.fromEntries(pairs);
    },
    flags: (flag, value, before) => {
      const [had, wanted] = [new Map(entries(before)), new Map(entries(value))];
      const set = [...wanted].filter(([key, entry]) => had.get(key) !== entry).map((pair) => pair.join("="));
      const removed = [...had.keys()].filter((key) => !wanted.has(key)).map((key) => `${key}-`);
      return [...set, ...removed].flatMap((entry) => flagWith(flag, entry));
    },
  };
}

export const textPairs = pairsOf((text) => text);

export const switchPairs = pairsOf((text) => {
  if (text !== "true" && text !== "false") throw new Error("Write each as Name=true or Name=false.");
  return text === "true";
});

/** Text that the CLI takes from a file. */
export function fileText(fileName: string): Format {
  return { ...plain, multiline: true, flags: (flag) => flagWith(flag, fileName) };
}
