import { z } from "zod";

export const causeCode = z.enum([
  "Refused",
  "TimedOut",
  "Unreachable",
  "TlsFailed",
  "Denied",
  "NoLeader",
  "NoSpace",
  "AuthenticationOff",
  "SignerDistrusted",
  "Failed",
]);
export type CauseCode = z.infer<typeof causeCode>;

export const datastoreCause = z.object({
  code: causeCode,
  detail: z.string().describe("What the code alone does not say; often empty"),
});
export type DatastoreCause = z.infer<typeof datastoreCause>;

const wording: Record<CauseCode, { what: string; remedy: string }> = {
  Refused: { what: "refused the connection", remedy: "Start it, or correct its endpoints." },
  TimedOut: { what: "timed out without an answer", remedy: "Check its process, its disk and the network." },
  Unreachable: { what: "cannot be reached", remedy: "Check its endpoints, DNS and the network." },
  TlsFailed: { what: "failed the TLS handshake", remedy: "Check its CA and the certificates given for it." },
  Denied: {
    what: "denied access to the admin certificate",
    remedy: "Give the certificate's user the root role, or replace the credentials.",
  },
  NoLeader: { what: "has no leader", remedy: "Bring back a majority of its members." },
  NoSpace: { what: "has no space left", remedy: "Compact and defragment it, then disarm its alarm." },
  AuthenticationOff: {
    what: "has authentication turned off, so every tenant could read the others",
    remedy: "Add the user root and run `etcdctl auth enable`.",
  },
  SignerDistrusted: {
    what: "does not trust the key that signs tenants' certificates",
    remedy: "Add the signing certificate to etcd's --trusted-ca-file, or give one that is in it.",
  },
  Failed: { what: "failed", remedy: "Look at its log." },
};

export function describeCause(datastoreName: string, { code, detail }: DatastoreCause): string {
  return `Datastore ${datastoreName} ${wording[code].what}${detail === "" ? "" : ` (${detail})`}.`;
}

export function remedyFor({ code }: DatastoreCause): string {
  return wording[code].remedy;
}

/** With some causes a store takes no new tenants, but still lets its admin remove the old ones. */
export function stopsCleanup({ code }: DatastoreCause): boolean {
  return code !== "NoSpace" && code !== "AuthenticationOff" && code !== "SignerDistrusted";
}

export class DatastoreError extends Error {
  override readonly name = "DatastoreError";
  override readonly cause: DatastoreCause;

  constructor(cause: DatastoreCause) {
    super(`${cause.code} ${cause.detail}`.trim());
    this.cause = cause;
  }
}
