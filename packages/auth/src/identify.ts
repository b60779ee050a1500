import type { ApiKeyRecord, Store, UserRecord } from "@airfield/db";
import {
  type Actor,
  AirfieldError,
  addSeconds,
  type Credential,
  type Logger,
  type RequestSource,
  type UserActor,
} from "@airfield/domain";
import { hashToken } from "./secrets.ts";

const lastUseAccuracySeconds = 300;

export function userActor(
  user: Pick<UserRecord, "id" | "email" | "operator">,
  source: RequestSource,
  credential?: Credential,
): UserActor {
  return { kind: "user", id: user.id, name: user.email, operator: user.operator, source, credential };
}

function noteUse(store: Store, log: Logger, key: ApiKeyRecord): void {
  const recently = addSeconds(store.clock.now(), -lastUseAccuracySeconds);
  if (key.lastUsedAt !== null && key.lastUsedAt > recently) return;
  store.apiKeys.noteUse(key.id, recently).catch((error: unknown) => log.warn({ error }, "could not note a key's use"));
}

// The api-key plugin's own check writes the key's row on every request, so the hash is looked up here.
export async function actorOfToken(
  { store, log }: { store: Store; log: Logger },
  token: string,
  source: RequestSource,
): Promise<Actor | null> {
  const key = await store.apiKeys.findValid({ tokenHash: await hashToken(token) });
  if (key === undefined) return null;
  if (key.unconfirmed) {
    const who = key.userId === null ? "An admin can confirm it in the portal" : "Confirm it on your account page";
    throw new AirfieldError("unauthenticated", `This token is from before the platform was restored. ${who}.`);
  }
  noteUse(store, log, key);
  const { id, name, organizationId, role, userId, expiresAt } = key;
  const credential: Credential = { kind: "key", id, expiresAt };
  if (organizationId !== null && role !== null) {
    return { kind: "apiKey", id, name, organizationId, role, source, credential };
  }
  const user = userId === null ? undefined : await store.users.find({ id: userId });
  return user === undefined ? null : userActor(user, source, credential);
}
