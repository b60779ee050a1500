import { createHmac, randomBytes } from "node:crypto";

const secretPrefix = "whsec_";

export function newHookSecret(): string {
  return secretPrefix + randomBytes(32).toString("base64");
}

/** The headers of the Standard Webhooks specification, with one signature for each secret. */
export function signedHeaders(id: string, body: string, secrets: readonly string[], now: Date): Record<string, string> {
  const timestamp = String(Math.floor(now.getTime() / 1000));
  const signatures = secrets.map((secret) => {
    const key = Buffer.from(secret.slice(secretPrefix.length), "base64");
    return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
  });
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signatures.join(" ") };
}
