export type Cell = string | number | boolean | null | undefined;

/** Column headings, in order, and how to fill each. */
export type Columns<Item> = Record<string, (item: Item) => Cell>;

const unprintable = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Spells out the characters with which users' text could command a terminal or disguise itself. */
export function printable(text: string): string {
  return text.replace(unprintable, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function oneLine(text: string): string {
  return printable(text.replace(/\r?\n|\t/g, " "));
}

function cellText(cell: Cell): string {
  if (typeof cell === "boolean") return cell ? "yes" : "no";
  return oneLine(String(cell ?? "")) || "-";
}

export function aligned(rows: Cell[][]): string {
  const texts = rows.map((row) => row.map(cellText));
  const widths: number[] = [];
  for (const row of texts) {
    for (const [column, text] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, text.length);
  }
  const padded = texts.map((row) => row.map((text, column) => text.padEnd(widths[column] ?? 0)));
  return padded.map((row) => row.join("   ").trimEnd()).join("\n");
}

export function table<Item>(items: readonly Item[], columns: Columns<Item>): string {
  const headings = Object.keys(columns).map((heading) => heading.toUpperCase());
  return aligned([headings, ...items.map((item) => Object.values(columns).map((cell) => cell(item)))]);
}

/** One labelled value per line. Fields that are undefined are left out. */
export function details(fields: Record<string, Cell>): string {
  return aligned(Object.entries(fields).flatMap(([label, cell]) => (cell === undefined ? [] : [[`${label}:`, cell]])));
}

const units = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

/** Such as "3h ago" or "in 12d". */
export function relativeTime(time: string | null | undefined, now: number = Date.now()): string | null {
  if (!time) return null;
  const seconds = Math.abs(Date.parse(time) - now) / 1000;
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  // What was given 90 days a moment ago ends "in 90d".
  return Date.parse(time) > now
    ? `in ${Math.round(seconds / size)}${unit}`
    : `${Math.floor(seconds / size)}${unit} ago`;
}
