export type CsvValue = string | number | bigint | boolean | null;

// Spreadsheets run a cell that starts with one of these, also after white space and in their full-width forms.
const formulaStart = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function cell(value: CsvValue): string {
  if (typeof value !== "string") return value === null ? "" : String(value);
  // Always quoted, since some locales split on semicolons and would find a formula in the middle of a bare cell.
  return `"${(formulaStart.test(value) ? `'${value}` : value).replaceAll('"', '""')}"`;
}

/** RFC 4180. Text that a spreadsheet would run gets a leading apostrophe; numbers stay numbers. */
export function toCsv(rows: readonly (readonly CsvValue[])[]): string {
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}
