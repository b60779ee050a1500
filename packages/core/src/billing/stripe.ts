import type { AccountRecord, Repositories } from "@airfield/db";
import { AirfieldError, conflict, errorMessage, type OperatorAccountView, refuseField } from "@airfield/domain";
import { notePayment } from "@airfield/reconciler/changes";
import { customerExists, readPaymentEvent, stripeAccess } from "@airfield/stripe";
import { organizationAction } from "../audit-actions.ts";
import type { Call, CoreServices } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import { changeAccount, requireAccountVersion } from "./accounts.ts";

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

/** Stripe takes usage for any customer at all, and drops it later. */
async function requireCustomer({ settings }: Call, customerId: string): Promise<void> {
  const access = stripeAccess(settings);
  if (access === undefined) throw conflict("Stripe is not set up. Set AIRFIELD_STRIPE_SECRET_KEY first.");
  const exists = await customerExists(access, customerId).catch((error: unknown) => {
    throw new AirfieldError("unavailable", `Stripe could not confirm the customer. ${errorMessage(error)}`);
  });
  if (exists) return;
  throw refuseField(
    "customerId",
    `Stripe has no customer ${customerId}. Check the id, and whether it is live or a test.`,
  );
}

export async function linkStripeCustomer(
  call: Call,
  { org, customerId, resourceVersion }: { org: string; customerId: string | null; resourceVersion?: string },
): Promise<OperatorAccountView> {
  requireOperator(call);
  if (customerId !== null) await requireCustomer(call, customerId);
  return changeAccount(call, org, async (tx, organization) => {
    await requireAccountVersion(tx, organization, resourceVersion);
    const holder = customerId === null ? undefined : await tx.accounts.find({ stripeCustomerId: customerId });
    if (holder !== undefined && holder.organizationId !== organization.id) await takeCustomerFrom(tx, holder);
    const link = { stripeCustomerId: customerId, meterError: null, meterErrorAt: call.clock.now() };
    await tx.accounts.update(organization.id, link);
    if (customerId !== null) await tx.stripe.redirect(organization.id, customerId);
    await tx.invoices.checkAll(organization.id);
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
    await notePayment(tx, organization, notice);
    return "The invoice is on record.";
  });
}
