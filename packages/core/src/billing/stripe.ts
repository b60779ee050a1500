import type { AccountRecord, Repositories } from "@airfield/db";
import { AirfieldError, conflict, type OperatorAccountView, refuseField, systemActor } from "@airfield/domain";
import { readPaymentEvent } from "@airfield/stripe";
import { organizationAction } from "../audit-actions.ts";
import type { Call, CoreServices } from "../call.ts";
import { changeAccount } from "./accounts.ts";
import { imposeSuspension, liftSuspension } from "./suspension.ts";

const stripeActor = { ...systemActor, name: "Stripe" };

/** Nobody can unlink a deleted organisation, so it gives its customer up once it has nothing left to report. */
async function takeCustomerFrom(tx: Repositories, holder: AccountRecord): Promise<void> {
  const { organizationId, organizationName, unreported } = holder;
  const deleted = (await tx.organizations.find(organizationId)) === undefined;
  if (deleted && !unreported) return tx.accounts.update(organizationId, { stripeCustomerId: null });
  const remedy = deleted
    ? "That organisation is deleted, but its last usage has yet to be reported. Try again after the next report."
    : "Use a customer for each organisation.";
  throw refuseField("customerId", `It belongs to ${organizationName}. ${remedy}`, "conflict");
}

export function linkStripeCustomer(
  call: Call,
  { org, customerId }: { org: string; customerId: string | null },
): Promise<OperatorAccountView> {
  return changeAccount(call, org, async (tx, organization) => {
    if (customerId !== null) {
      if (call.settings.AIRFIELD_STRIPE_SECRET_KEY === undefined) {
        throw conflict("Stripe is not set up. Set AIRFIELD_STRIPE_SECRET_KEY first.");
      }
      const holder = await tx.accounts.find({ stripeCustomerId: customerId });
      if (holder !== undefined && holder.organizationId !== organization.id) await takeCustomerFrom(tx, holder);
    }
    await tx.accounts.update(organization.id, { stripeCustomerId: customerId });
    if (customerId !== null) await tx.stripe.redirect(organization.id, customerId);
    await tx.audit.record(call.actor, { ...organizationAction(organization, "link_stripe"), details: { customerId } });
  });
}

/** The signature is the caller's only credential. Returns what came of the event, for Stripe's own delivery log. */
export async function takeStripeEvent(
  { store, settings }: CoreServices,
  body: string,
  signature: string,
): Promise<string> {
  const secret = settings.AIRFIELD_STRIPE_WEBHOOK_SECRET;
  if (secret === undefined) throw new AirfieldError("not_found", "Payment events from Stripe are not set up here.");
  const notice = await readPaymentEvent(body, signature, secret);
  if (notice === undefined) return "This event calls for no change.";
  return store.transaction(async (tx) => {
    const account = await tx.accounts.find({ stripeCustomerId: notice.customerId });
    const organization = account && (await tx.organizations.lock(account.organizationId));
    if (organization === undefined) return "No organisation is linked to this customer.";
    const outcome = await tx.stripe.noteInvoice(organization.id, notice);
    if (outcome === "fell unpaid") {
      const reason = `Invoice ${notice.invoiceName} is unpaid. Clusters start again once every invoice is paid.`;
      await imposeSuspension(tx, stripeActor, organization, { source: "billing", reason });
    }
    if (outcome === "all settled") await liftSuspension(tx, stripeActor, organization, "billing");
    return "The invoice is on record.";
  });
}
