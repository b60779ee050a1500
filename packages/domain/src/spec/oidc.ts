import { readArgumentText } from "./extra-args.ts";
import { type Findings, refusal } from "./findings.ts";
import type { ClusterSpecInput } from "./input.ts";
import { readPemCertificates } from "./pem.ts";
import { quoted } from "./wording.ts";

const reservedPrefixes = ["system:", "airfield:"];

export function readOidc(input: ClusterSpecInput["oidc"], findings: Findings): ClusterSpecInput["oidc"] {
  if (!input || Object.values(input).every((value) => value === null || value === undefined)) return null;
  const optional = (key: keyof typeof input, reader: (raw: string) => string): string | undefined =>
    findings.read(`spec.oidc.${key}`, input[key]?.trim() || null, reader);
  const required = (key: keyof typeof input, reader: (raw: string) => string): string => {
    if (!input[key]?.trim()) findings.refuse(`spec.oidc.${key}`, "This is required. Set it, or leave oidc out.");
    return optional(key, reader) ?? "";
  };
  return {
    issuerUrl: required("issuerUrl", readIssuer),
    clientId: required("clientId", readArgumentText),
    usernameClaim: optional("usernameClaim", readArgumentText),
    usernamePrefix: findings.read("spec.oidc.usernamePrefix", input.usernamePrefix, readPrefix),
    groupsClaim: optional("groupsClaim", readArgumentText),
    groupsPrefix: findings.read("spec.oidc.groupsPrefix", input.groupsPrefix, readPrefix),
    certificateAuthority: optional("certificateAuthority", readPemCertificates),
  };
}

// Kept as written: a token's `iss` has to equal it to the letter, trailing slash included.
function readIssuer(raw: string): string {
  const issuer = readArgumentText(raw);
  if (!/^https:\/\/[^/\s\\][^\s\\]*$/.test(issuer) || /%(?![0-9a-f]{2})/i.test(issuer) || !URL.canParse(issuer)) {
    throw refusal("This must be an https:// URL, exactly as in the tokens' iss claim.");
  }
  if (/[?#]|^https:\/\/[^/]*@/.test(issuer)) throw refusal("An issuer has no user, query or fragment. Remove it.");
  return issuer;
}

function readPrefix(raw: string): string {
  const prefix = readArgumentText(raw);
  // To the API server, "-" means no prefix. And "sys" is as bad as "system:", since the issuer supplies the rest.
  const effective = prefix === "-" ? "" : prefix;
  const reserved = reservedPrefixes.find((name) => name.startsWith(effective) || effective.startsWith(name));
  if (reserved === undefined) return prefix;
  throw refusal(`With ${quoted(prefix)} the issuer could hand out "${reserved}" names. Use one such as "oidc:".`);
}
