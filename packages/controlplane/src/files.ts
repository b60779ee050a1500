import { createHash } from "node:crypto";
import { type CertifiedKey, type JsonObject, placeholders, type RenderedFile } from "@airfield/domain";

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 20);
}

/** For what a process reads again while it runs: the name stays, so a change restarts nothing. */
export function reloadedFile(name: string, content: string): RenderedFile {
  return { name, content };
}

/** For what a process reads only at start: the name follows the content, so a change replaces the process. */
export function startFile(name: string, content: string): RenderedFile {
  return { name: name.replace(".", `-${digest(content)}.`), content };
}

/** One file for both, since a reader could otherwise catch a new certificate beside the old key. */
export function keyPairFile(stem: string, { certificate, privateKey }: CertifiedKey): RenderedFile {
  return reloadedFile(`${stem}.pem`, `${certificate.trim()}\n${privateKey.trim()}\n`);
}

export function pathOf(file: RenderedFile): string {
  return `${placeholders.filesDir}/${file.name}`;
}

/** Kubernetes reads JSON wherever it reads YAML, and in JSON no text can be taken for another type. */
export function jsonText(document: JsonObject): string {
  return `${JSON.stringify(document, null, 2)}\n`;
}

export function base64(text: string): string {
  return Buffer.from(text).toString("base64");
}
