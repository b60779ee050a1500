import type { OperatorAccountView, SuspensionSource } from "@airfield/domain";
import { imposeSuspension, liftSuspension } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { changeAccount } from "./accounts.ts";

export function suspendOrganization(
  call: Call,
  input: { org: string; source: SuspensionSource; reason: string },
): Promise<OperatorAccountView> {
  return changeAccount(call, input.org, (tx, organization) => imposeSuspension(tx, call.actor, organization, input));
}

export function resumeOrganization(
  call: Call,
  input: { org: string; source?: SuspensionSource },
): Promise<OperatorAccountView> {
  return changeAccount(call, input.org, (tx, organization) =>
    liftSuspension(tx, call.actor, organization, input.source),
  );
}
