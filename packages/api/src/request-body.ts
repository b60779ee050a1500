import { AirfieldError } from "@airfield/domain";

// Room for a manifest of 1 MiB once it is escaped as JSON.
const bodyLimit = 2 * 1024 * 1024;
// A client that is still sending sees a reset in place of the refusal, so a moderate excess is read and dropped.
const drainLimit = 16 * bodyLimit;
// Above the largest spec and the longest list of ids.
const valueLimit = 25_000;

/**
 * A schema makes an issue of every value at fault, with no option to stop. So they are counted first, in the text,
 * which also holds a batch to one limit. Each but the first follows a comma or an opening bracket.
 */
function hasTooManyValues(json: string): boolean {
  let values = 0;
  let inString = false;
  for (let index = 0; index < json.length && values <= valueLimit; index += 1) {
    const character = json[index];
    if (character === "\\") index += 1;
    else if (character === '"') inString = !inString;
    else if (!inString && (character === "," || character === "[" || character === "{")) values += 1;
  }
  return values > valueLimit;
}

function decoded(chunks: Uint8Array[]): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new AirfieldError("invalid", "The request body is not valid UTF-8.");
  }
}

/** Reads the body, and keeps none of it past the limit, whatever Content-Length claimed. */
export async function readBody(request: Request): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const reader = request.body?.getReader();
  for (let part = await reader?.read(); part && !part.done && size < drainLimit; part = await reader?.read()) {
    size += part.value.length;
    if (size <= bodyLimit) chunks.push(part.value);
  }
  if (size > bodyLimit) throw new AirfieldError("too_large", "The request body is larger than the limit of 2 MiB.");
  const text = decoded(chunks);
  if (hasTooManyValues(text)) {
    throw new AirfieldError("invalid", `The request body has more than ${valueLimit} values. No route takes so many.`);
  }
  return text;
}
