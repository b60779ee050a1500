import { AirfieldError } from "@airfield/domain";

// Room for a manifest of 1 MiB once it is escaped as JSON.
const bodyLimit = 2 * 1024 * 1024;
// A client that is still sending sees a reset in place of the refusal, so a moderate excess is read and dropped.
const drainLimit = 16 * bodyLimit;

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
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new AirfieldError("invalid", "The request body is not valid UTF-8.");
  }
}
