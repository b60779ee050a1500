import { createHash, timingSafeEqual } from "node:crypto";
import { prometheusContentType } from "prom-client";

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/** Nothing is measured for a caller who lacks the token, and where none is set nobody may read. */
export async function answerScrape(
  { token, authorization }: { token: string | undefined; authorization: string | null | undefined },
  render: () => Promise<string>,
): Promise<Response> {
  const given = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1] ?? "";
  if (token === undefined || !timingSafeEqual(digest(given), digest(token))) {
    const message = "Send AIRFIELD_METRICS_TOKEN as `Authorization: Bearer TOKEN`.\n";
    return new Response(message, { status: 401, headers: { "www-authenticate": "Bearer" } });
  }
  const headers = { "content-type": prometheusContentType, "cache-control": "no-store" };
  return new Response(await render(), { headers });
}
