import type { CoreServices } from "@airfield/core";
import { type Actor, AirfieldError, formatBytes, type RequestSource, uploadLimits } from "@airfield/domain";
import { notSignedIn } from "./errors.ts";
import type { UploadTurn } from "./upload-turn.ts";

// Room for a manifest of 1 MiB once it is escaped as JSON.
export const bodyLimits = {
  bytes: 2 * 1024 * 1024,
  /** Where a route takes a bundle: room for its manifest as JSON, or for its chart in base64. */
  uploadBytes: 2 * uploadLimits.manifestBytes,
  /** Above the largest spec and the longest list of ids. */
  values: 12_000,
  /** A key costs ten times what another value does. */
  keys: 4000,
} as const;
// A client that is still sending sees a reset in place of the refusal, so a moderate excess is read and dropped.
const drainBytes = 15 * bodyLimits.bytes;

/** So many values can cost as much to check as the largest body does to parse. */
const heavyValues = 2000;

interface Sender extends Pick<CoreServices, "auth"> {
  source: RequestSource;
  actor: Actor | null;
}

const [backslash, quote, comma, colon, bracket, brace] = Buffer.from('\\",:[{');

/**
 * A schema makes an issue of every value at fault, with no option to stop. So they are counted first, as the text
 * arrives, which also holds a batch to one limit. Each but the first follows a comma or an opening bracket.
 */
class Tally {
  private values = 0;
  private keys = 0;
  private inString = false;
  private escaped = false;

  get weight(): number {
    return Math.min(1, this.values / heavyValues);
  }

  add(bytes: Uint8Array): AirfieldError | undefined {
    for (let index = 0; index < bytes.length; index += 1) {
      const byte = bytes[index];
      if (this.escaped) this.escaped = false;
      else if (byte === quote) this.inString = !this.inString;
      else if (this.inString) this.escaped = byte === backslash;
      else if (byte === colon) this.keys += 1;
      else if (byte === comma || byte === bracket || byte === brace) this.values += 1;
    }
    const excess = (["keys", "values"] as const).find((what) => this[what] > bodyLimits[what]);
    const message = excess && `The request body has more than ${bodyLimits[excess]} ${excess}. No route takes so many.`;
    return message ? new AirfieldError("invalid", message) : undefined;
  }
}

function decoded(chunks: Uint8Array[]): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new AirfieldError("invalid", "The request body is not valid UTF-8.");
  }
}

/** Reads the body, and keeps none of it past the limit, whatever Content-Length claimed. */
export async function readBody(
  request: Request,
  { auth, source, actor }: Sender,
  { tally, upload }: { tally?: Tally; upload?: UploadTurn | undefined } = {},
): Promise<string> {
  const limit = upload && actor ? bodyLimits.uploadBytes : bodyLimits.bytes;
  const chunks: Uint8Array[] = [];
  let size = 0;
  let refusal: AirfieldError | undefined;
  const reader = request.body?.getReader();
  for (let part = await reader?.read(); part && !part.done && size < limit + drainBytes; part = await reader?.read()) {
    size += part.value.length;
    if (size > limit || refusal) continue;
    if (size > bodyLimits.bytes && actor) await upload?.take(actor);
    chunks.push(part.value);
    refusal = tally?.add(part.value);
  }
  await auth.limits.takeTurn(source, actor?.id, Math.max(size / bodyLimits.bytes, tally?.weight ?? 0));
  if (size > limit) {
    if (upload && !actor) throw notSignedIn();
    throw new AirfieldError("too_large", `The request body is larger than the limit of ${formatBytes(limit)}.`);
  }
  if (refusal) throw refusal;
  return decoded(chunks);
}

/** The same, for text that will be parsed and checked against a schema. Only with `upload` may it be large. */
export function readInputText(request: Request, sender: Sender, upload?: UploadTurn): Promise<string> {
  return readBody(request, sender, { tally: new Tally(), upload });
}
