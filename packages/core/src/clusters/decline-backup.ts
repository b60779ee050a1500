import { refuseField, roleCovers } from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize } from "../identity/index.ts";

/** Why a deletion or restore takes no backup, or null if it does. Whoever may not delete a backup may not decline one. */
export async function declinedBackup(call: Call, input: { org: string; backup?: boolean }): Promise<string | null> {
  if (input.backup !== false) return null;
  const { role } = await authorize(call, input.org, "member");
  if (roleCovers(role, "admin")) return `${call.actor.name} declined it.`;
  throw refuseField("backup", `Declining it needs the admin role in ${input.org}; yours is ${role}.`, "forbidden");
}
