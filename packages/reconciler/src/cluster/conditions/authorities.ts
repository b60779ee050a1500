import type { CredentialRecord } from "@airfield/db";
import { authorityNames, type ConditionReport } from "@airfield/domain";

const longestWarningMs = 180 * 86_400_000;

interface Expiry {
  name: string;
  warnAt: Date;
  notAfter: Date;
}

/** The warning covers the last third of the time that the cluster has had the CA, up to 180 days. */
function expiryOf({ name, notAfter, issuedAt }: CredentialRecord): Expiry[] {
  if (notAfter === null) return [];
  const warningMs = Math.min(longestWarningMs, (notAfter.getTime() - issuedAt.getTime()) / 3);
  return [{ name, notAfter, warnAt: new Date(notAfter.getTime() - warningMs) }];
}

export function authorityExpiries(credentials: readonly CredentialRecord[]): Expiry[] {
  return authorityNames
    .flatMap((name) => credentials.filter((each) => each.name === name && each.slot === "current"))
    .flatMap(expiryOf)
    .sort((a, b) => a.notAfter.getTime() - b.notAfter.getTime());
}

export function authorityCondition(
  credentials: readonly CredentialRecord[],
  clusterName: string,
  now: Date,
): ConditionReport[] {
  const expiries = authorityExpiries(credentials);
  if (expiries.length === 0) return [];
  const type = "AuthoritiesValid";
  const near = expiries.find(({ warnAt }) => warnAt <= now);
  if (near === undefined) return [{ type, status: "True", reason: "Valid", message: "No CA is near its end." }];
  const [reason, verb] = near.notAfter <= now ? ["Expired", "expired"] : ["ExpiringSoon", "expires"];
  const remedy = `Replace it with \`airfield cluster rotate ${clusterName} ca\`.`;
  const message = `${near.name} ${verb} at ${near.notAfter.toISOString()}. ${remedy}`;
  return [{ type, status: "False", reason, message }];
}
