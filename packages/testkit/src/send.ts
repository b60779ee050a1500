export interface PlainRequest {
  method: string;
  /** From the origin on. */
  path: string;
  body?: string | Uint8Array<ArrayBuffer>;
}

export async function send(
  { url, token }: { url: string; token?: string | undefined },
  { method, path, body }: PlainRequest,
): Promise<{ status: number; text: string }> {
  const headers = {
    "content-type": "application/json",
    origin: url,
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const response = await fetch(url + path, { method, headers, body });
  return { status: response.status, text: await response.text() };
}
