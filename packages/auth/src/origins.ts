import { AirfieldError } from "@airfield/domain";

const loopbackNames = ["127.0.0.1", "localhost"];

/** The public address, and for a loopback one its other spelling too. */
export function ownOrigins(publicUrl: string): string[] {
  const { origin, hostname } = new URL(publicUrl);
  return loopbackNames.includes(hostname) ? loopbackNames.map((name) => origin.replace(hostname, name)) : [origin];
}

/** A browser sends cookies by itself, so a change that relies on one must come from Airfield's own pages. */
export function refuseForeignOrigin({ method, headers }: Request, publicUrl: string): void {
  if (method === "GET" || method === "HEAD") return;
  const site = headers.get("sec-fetch-site");
  if (site === null ? ownOrigins(publicUrl).includes(headers.get("origin") ?? "") : site === "same-origin") return;
  throw new AirfieldError(
    "forbidden",
    `This request did not come from the portal at ${publicUrl}. Scripts send \`Authorization: Bearer TOKEN\`.`,
  );
}
