import type { Repositories, UserRecord } from "@airfield/db";
import { refuseField, systemActor } from "@airfield/domain";
import { userAction } from "../audit-actions.ts";
import type { CoreServices } from "../call.ts";
import { issueKey } from "./keys.ts";
import { foundOrganization } from "./organizations.ts";
import { issuePasswordLink } from "./password-links.ts";

export interface OperatorAccess {
  /** A personal token of the operator, where one was asked for. */
  token: string | null;
  operatorEmail: string;
  /** A one-time link to set the password, while there is none. */
  setupUrl: string | null;
}

const defaultEmail = "operator@airfield.localhost";

function addressTaken(email: string): Error {
  return refuseField("AIRFIELD_OPERATOR_EMAIL", `${email} belongs to another account. Choose another address.`);
}

async function ensureOperator(tx: Repositories, wantedEmail: string | undefined): Promise<UserRecord> {
  const existing = await tx.users.lockFirstOperator();
  const email = wantedEmail ?? existing?.email ?? defaultEmail;
  if (existing?.email === email) return existing;
  if (existing !== undefined) {
    if ((await tx.users.find({ email })) !== undefined) throw addressTaken(email);
    await tx.audit.record(systemActor, userAction(existing, "change_email", { email }));
    return tx.users.update(existing.id, { email });
  }
  const operator = await tx.users.create({ email, name: "Operator", emailVerified: true, operator: true });
  if (operator === undefined) throw addressTaken(email);
  await tx.audit.record(systemActor, userAction(operator, "create_operator"));
  await foundOrganization(tx, systemActor, "default", operator.id);
  return operator;
}

/** Makes the operator and the organisation `default` once. It is one transaction, so a crash leaves all or nothing. */
export function bootstrapOperator(
  { store, settings }: Pick<CoreServices, "store" | "settings"> & Partial<CoreServices>,
  { needToken, tokenName = "airfield up" }: { needToken: boolean; tokenName?: string },
): Promise<OperatorAccess> {
  return store.transaction(async (tx) => {
    const operator = await ensureOperator(tx, settings.AIRFIELD_OPERATOR_EMAIL);
    const key = needToken
      ? await issueKey(tx, systemActor, { userId: operator.id }, { name: tokenName, expiresIn: "never" })
      : undefined;
    const hasPassword = (await tx.users.passwordHash(operator.id)) !== undefined;
    const link = hasPassword ? undefined : await issuePasswordLink(tx, { actor: systemActor, settings }, operator);
    return { token: key?.token ?? null, operatorEmail: operator.email, setupUrl: link?.url ?? null };
  });
}
