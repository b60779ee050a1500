import type { SharedSettings } from "@airfield/settings";
import { z } from "zod";

const claimSet = z.looseObject({ sub: z.string(), email: z.string().optional().catch(undefined) });
type Claims = z.infer<typeof claimSet>;

async function getJson(url: string, headers?: Record<string, string>): Promise<unknown> {
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Error(`${url} answered with status ${response.status}.`);
  return response.json();
}

async function userInfo(discoveryUrl: string, accessToken: string | undefined): Promise<Claims | undefined> {
  const { userinfo_endpoint: url } = z
    .object({ userinfo_endpoint: z.url().optional() })
    .parse(await getJson(discoveryUrl));
  return url === undefined ? undefined : claimSet.parse(await getJson(url, { authorization: `Bearer ${accessToken}` }));
}

/** Anyone can make a tenant at a shared provider, and give its users any address. So can the home tenant of a guest. */
function isVouchedFor({ tid, iss, idp }: Claims, email: string | undefined, settings: SharedSettings): boolean {
  const isGuest = tid !== undefined && idp !== undefined && idp !== iss;
  if (isGuest || (tid ?? iss) !== settings.AIRFIELD_OIDC_TENANT) return false;
  return settings.AIRFIELD_OIDC_TRUSTED_DOMAINS.some((domain) => email?.toLowerCase().endsWith(`@${domain}`));
}

/** Who the provider says this is. better-auth has verified the ID token by now. */
export async function providerProfile(
  settings: SharedSettings,
  discoveryUrl: string,
  { idToken, accessToken }: { idToken?: string; accessToken?: string },
): Promise<(Claims & { id: string; emailVerified: boolean }) | null> {
  const payload = idToken?.split(".")[1];
  if (payload === undefined) return null;
  const signed = claimSet.parse(JSON.parse(Buffer.from(payload, "base64url").toString()));
  const isWhole = signed.email !== undefined && signed.email_verified !== undefined;
  const asked = isWhole ? undefined : await userInfo(discoveryUrl, accessToken);
  if (asked !== undefined && asked.sub !== signed.sub) return null;
  // An address and the word on it come from one answer.
  const claims = asked?.email === undefined ? signed : asked;
  const { email, email_verified: verified } = claims;
  const emailVerified = verified === undefined ? isVouchedFor(signed, email, settings) : String(verified) === "true";
  return { ...signed, ...claims, id: signed.sub, emailVerified };
}
