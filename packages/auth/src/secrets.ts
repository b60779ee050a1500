import { defaultKeyHasher } from "@better-auth/api-key";
import { generateRandomString } from "better-auth/crypto";

export { hashPassword, verifyPassword } from "better-auth/crypto";

/** Tokens are random and long, so a fast hash protects them. Only the hash is stored. */
export function hashToken(token: string): Promise<string> {
  return defaultKeyHasher(token);
}

/** The prefix tells people and secret scanners what kind of token they have found. */
export async function newToken(prefix: string): Promise<{ token: string; tokenHash: string }> {
  const token = `${prefix}_${generateRandomString(43, "a-z", "A-Z", "0-9")}`;
  return { token, tokenHash: await hashToken(token) };
}
