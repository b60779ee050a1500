import { z } from "zod";

/** From fewest rights to most. */
export const roles = ["viewer", "member", "admin", "owner"] as const;
export const role = z.enum(roles);
export type Role = z.infer<typeof role>;

export function roleCovers(held: Role, needed: Role): boolean {
  return roles.indexOf(held) >= roles.indexOf(needed);
}

export interface RequestSource {
  requestId: string;
  ip: string | null;
  userAgent: string | null;
}

/** What an actor showed to get in: a browser's session, or a key (an organisation's, or a personal token). */
export interface Credential {
  kind: "session" | "key";
  id: string;
  expiresAt: Date | null;
}

/** A person, signed in or using a personal token. */
export interface UserActor {
  kind: "user";
  id: string;
  /** The email address. */
  name: string;
  operator: boolean;
  source: RequestSource;
  credential?: Credential;
}

/** An organisation's API key. */
export interface ApiKeyActor {
  kind: "apiKey";
  id: string;
  name: string;
  organizationId: string;
  role: Role;
  source: RequestSource;
  credential?: Credential;
}

export interface SystemActor {
  kind: "system";
  id: "system";
  name: string;
}

export type Actor = UserActor | ApiKeyActor | SystemActor;

export const systemActor: SystemActor = { kind: "system", id: "system", name: "Airfield" };
