import type { CertificateProfile, KubeconfigRole } from "@airfield/domain";
import { maxSubjectPartLength } from "@airfield/pki";
import { digest } from "./files.ts";

export const mastersGroup = "system:masters";
export const platformUserPrefix = "system:airfield:";

export const platformUsers = {
  admin: `${platformUserPrefix}admin`,
  kubeletClient: `${platformUserPrefix}kubelet-client`,
  frontProxy: `${platformUserPrefix}front-proxy`,
  apiServer: "system:apiserver",
  controllerManager: "system:kube-controller-manager",
  scheduler: "system:kube-scheduler",
} as const;

export const roleGroups: Record<KubeconfigRole, string> = { admin: "airfield:admins", viewer: "airfield:viewers" };

export const accessGroupPrefix = "airfield:access:";

/** The group by which one grant of access is revoked. It holds nothing that CEL or a template would interpret. */
export function accessGroup(accessId: string): string {
  return `${accessGroupPrefix}${/^[\w-]{1,48}$/.test(accessId) ? accessId : `~${digest(accessId)}`}`;
}

export function personProfile(person: {
  username: string;
  role: KubeconfigRole;
  accessId: string;
  lifetimeSeconds: number;
}): CertificateProfile {
  return {
    commonName: personName(person.username),
    organizations: [roleGroups[person.role], accessGroup(person.accessId)],
    usages: ["client"],
    names: [],
    lifetimeSeconds: person.lifetimeSeconds,
  };
}

// The name travels in HTTP headers to aggregated APIs, which take no control characters and trim spaces.
// The digest keeps two names apart that are equal once cut or cleaned.
function personName(username: string): string {
  const wanted = `airfield:${username}`;
  const characters = [...wanted.replace(/[\p{Cc}\p{Cs}~]/gu, "_").trim()];
  if (characters.join("") === wanted && characters.length <= maxSubjectPartLength) return wanted;
  const suffix = `~${digest(JSON.stringify(username))}`;
  return characters.slice(0, maxSubjectPartLength - suffix.length).join("") + suffix;
}
