/** How often a request is sent before such a refusal counts as a failure. */
export const staleAuthTries = 10;

/** etcd refuses, unapplied, a request that was on its way while any user or role changed. 3.4 has its own wording. */
export function isStaleAuthRefusal(text: string): boolean {
  return /revision of auth store is old|revision in header is old/.test(text);
}
