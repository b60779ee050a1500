import { AirfieldError, isStorableText } from "@airfield/domain";
import { maxManifestBytes } from "./limits.ts";
import { refuseLine } from "./tree.ts";

/** The text of a file in UTF-8 or UTF-16, with or without a byte order mark. Throws AirfieldError. */
export function decodeManifest(bytes: Uint8Array): string {
  checkSize(bytes.length);
  const encoding = encodingOf(bytes);
  try {
    return withPlainLines(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const lines = withPlainLines(new TextDecoder(encoding).decode(bytes)).split("\n");
    const line = lines.findIndex((text) => text.includes("\ufffd")) + 1;
    throw refuseLine(line, `The file is not valid ${encoding.toUpperCase()}. Save it as UTF-8.`);
  }
}

export function manifestText(input: Uint8Array | string): string {
  if (typeof input !== "string") return decodeManifest(input);
  checkSize(new TextEncoder().encode(input).length);
  return withPlainLines(input);
}

function checkSize(bytes: number): void {
  if (bytes <= maxManifestBytes) return;
  throw new AirfieldError("too_large", `A manifest has at most ${maxManifestBytes} bytes (1 MiB). Split the file.`);
}

// As in the YAML specification: without a mark, the zero half of the first character tells the byte order.
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xfe && second === 0xff) || first === 0) return "utf-16be";
  if ((first === 0xff && second === 0xfe) || second === 0) return "utf-16le";
  return "utf-8";
}

function withPlainLines(text: string): string {
  // Files that were joined with `cat` have a byte order mark at the start of each part.
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/^\ufeff+/, ""));
  const unreadable = lines.findIndex((line) => !isStorableText(line));
  if (unreadable < 0) return lines.join("\n");
  throw refuseLine(unreadable + 1, "The file holds a NUL or a broken character. Save it as UTF-8 text.");
}
