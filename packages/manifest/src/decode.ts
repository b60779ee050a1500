import { AirfieldError, formatBytes, isStorableText } from "@airfield/domain";
import { maxManifestBytes } from "./limits.ts";
import { refuseLine } from "./tree.ts";

/** The text of a file in UTF-8 or UTF-16, with or without a byte order mark. Throws AirfieldError. */
export function decodeManifest(bytes: Uint8Array, maxBytes: number = maxManifestBytes): string {
  checkSize(bytes.length, maxBytes);
  const encoding = encodingOf(bytes);
  try {
    return withPlainLines(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const text = withPlainLines(new TextDecoder(encoding).decode(bytes));
    const line = lineAtOffset(text, text.indexOf("\ufffd"));
    throw refuseLine(line, `The file is not valid ${encoding.toUpperCase()}. Save it as UTF-8.`);
  }
}

export function manifestText(input: Uint8Array | string, maxBytes: number): string {
  if (typeof input !== "string") return decodeManifest(input, maxBytes);
  checkSize(new TextEncoder().encode(input).length, maxBytes);
  return withPlainLines(input);
}

export function lineAtOffset(text: string, offset: number): number {
  let line = 1;
  for (let end = text.indexOf("\n"); end >= 0 && end < offset; end = text.indexOf("\n", end + 1)) line += 1;
  return line;
}

function checkSize(bytes: number, maxBytes: number): void {
  if (bytes <= maxBytes) return;
  throw new AirfieldError("too_large", `The file may have ${maxBytes} bytes (${formatBytes(maxBytes)}). Split it.`);
}

// As in the YAML specification: without a mark, the zero half of the first character tells the byte order.
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xfe && second === 0xff) || first === 0) return "utf-16be";
  if ((first === 0xff && second === 0xfe) || second === 0) return "utf-16le";
  return "utf-8";
}

function withPlainLines(text: string): string {
  // Files that were joined with `cat` have a byte order mark at the start of each part.
  const plain = text.replace(/\r\n?/g, "\n").replace(/(?<![^\n])\ufeff+/g, "");
  if (isStorableText(plain)) return plain;
  throw refuseLine(
    lineAtOffset(plain, plain.search(/\0|\p{Cs}/u)),
    "The file holds a NUL or a broken character. Save it as UTF-8 text.",
  );
}
