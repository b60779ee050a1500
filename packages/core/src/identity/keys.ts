import { newToken } from "@airfield/auth";
import type { ApiKeyRecord, KeyOwner, Repositories } from "@airfield/db";
import {
  type Actor,
  addSeconds,
  conflict,
  durationHint,
  type NewApiKeyView,
  notFound,
  parseDuration,
  type Role,
  refuseField,
} from "@airfield/domain";
import { keyAction } from "../audit-actions.ts";
import { cappedByKey, makerOf } from "./authorize.ts";
import { toApiKeyView } from "./views.ts";

export interface KeyInput {
  name: string;
  /** A duration, or `never`. */
  expiresIn: string;
}

const longestSeconds = 3650 * 86_400;
const mostKeys = 500;

function expiryOf(expiresIn: string, now: Date): Date | null {
  if (expiresIn === "never") return null;
  const seconds = parseDuration(expiresIn);
  if (seconds === undefined) {
    throw refuseField("expiresIn", `${JSON.stringify(expiresIn)} is neither a duration nor "never". ${durationHint}`);
  }
  if (seconds < 1 || seconds > longestSeconds) throw refuseField("expiresIn", `${expiresIn} is outside 1s to 3650d.`);
  return addSeconds(now, seconds);
}

export async function issueKey(
  tx: Repositories,
  actor: Actor,
  holder: { organizationId: string; role: Role } | { userId: string },
  { name, expiresIn }: KeyInput,
): Promise<NewApiKeyView> {
  const expiresAt = cappedByKey(actor, expiryOf(expiresIn, tx.clock.now()));
  const owner = "userId" in holder ? holder : { organizationId: holder.organizationId };
  if ((await tx.apiKeys.countValid(owner)) >= mostKeys) {
    throw conflict(`There are ${mostKeys} already, which is the most. Revoke one first.`);
  }
  const { token, tokenHash } = await newToken("userId" in holder ? "afp" : "afk");
  const creator = makerOf(actor);
  const key = await tx.apiKeys.create({ ...holder, ...creator, name, tokenHash, start: token.slice(0, 8), expiresAt });
  await tx.audit.record(actor, keyAction(key, "create"));
  return { ...toApiKeyView(key), token };
}

/** Names may repeat, so that a key and its replacement can overlap; a name is enough while only one key has it. */
export async function findKey(tx: Repositories, owner: KeyOwner, idOrName: string): Promise<ApiKeyRecord> {
  const byId = await tx.apiKeys.all({ ...owner, id: idOrName });
  const found = byId.length > 0 ? byId : await tx.apiKeys.all({ ...owner, name: idOrName });
  const [key] = found;
  if (key === undefined) throw notFound("userId" in owner ? "token" : "API key", idOrName);
  if (found.length === 1) return key;
  const ids = found.map(({ id }) => id).join(", ");
  throw conflict(`${found.length} are named ${JSON.stringify(idOrName)}. Give an id: ${ids}.`);
}
