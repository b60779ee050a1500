import { hash } from "node:crypto";
import { refuseField, withSortedKeys } from "@airfield/domain";

/**
 * An object's resource version is the digest of its id and all that can be edited. It is derived and never stored, so
 * no writer can forget to raise it, and an object that is made again under its name has another.
 */
export function digestOf(...state: unknown[]): string {
  return hash("sha256", JSON.stringify(withSortedKeys(state))).slice(0, 20);
}

/** Call it under the object's lock. A writer who does not say what it saw is let through. */
export function requireVersion(what: string, current: string, seen: string | undefined): void {
  if (seen === undefined || seen === current) return;
  const remedy = "Read it again, and make your change to that.";
  throw refuseField(
    "resourceVersion",
    `${what} has changed since you read it, so nothing was saved. ${remedy}`,
    "conflict",
  );
}

/** Gives the digest of what a change does. Call it in the change's transaction, which a refusal rolls back. */
export function confirmPreview(effects: unknown, expected: string | undefined): string {
  const digest = digestOf(effects);
  if (expected === undefined || expected === digest) return digest;
  const cause = "The change would no longer do what its preview showed, so nothing was saved.";
  throw refuseField("previewDigest", `${cause} Preview it again.`, "conflict");
}
