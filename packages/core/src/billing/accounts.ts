import type { AccountRecord, OrganizationRecord, Repositories } from "@airfield/db";
import {
  type AccountView,
  addSeconds,
  type OperatorAccountView,
  orNotFound,
  type Page,
  type PageInput,
  toPage,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize, requireOperator } from "../identity/index.ts";
import { digestOf, requireVersion } from "../resource-version.ts";

async function viewOf(store: Repositories, account: AccountRecord): Promise<AccountView> {
  const { organizationId: id, organizationName: name, plan, suspension } = account;
  const [kept] = await store.formerPrices.after([id], await store.accounts.meteringTime());
  const [first] = await store.invoices.unsettled(id);
  return {
    id,
    name,
    plan,
    pricesFrom: kept?.until.toISOString() ?? null,
    suspension,
    overdue: first?.suspendAt ? { invoice: first.name, suspendAt: first.suspendAt.toISOString() } : null,
    used: await store.accounts.quotaUse(id),
  };
}

/** After that, Stripe would not take the dropped usage again. */
const droppedShownSeconds = 35 * 86_400;

async function stripeStateOf(store: Repositories, account: AccountRecord): Promise<OperatorAccountView["stripe"]> {
  const { organizationId, stripeCustomerId: customerId, meterError, meterErrorAt } = account;
  if (customerId === null) return null;
  const { unsentReports, lastError } = await store.stripe.backlog(organizationId);
  const unchecked = (await store.invoices.unsettled(organizationId)).find((invoice) => invoice.lastError);
  const dropped = meterError && meterErrorAt && addSeconds(meterErrorAt, droppedShownSeconds) > store.clock.now();
  const errors = [
    lastError && `Stripe has not taken some usage: ${lastError}`,
    dropped && `Stripe dropped usage at ${meterErrorAt.toISOString()}: ${meterError}`,
    unchecked && `Invoice ${unchecked.id} could not be checked: ${unchecked.lastError}`,
  ];
  return { customerId, unsentReports, lastError: errors.filter(Boolean).join(" ") || null };
}

function accountVersion({ organizationId, plan, stripeCustomerId }: AccountRecord): string {
  return digestOf(organizationId, plan?.id, stripeCustomerId);
}

/** Call it inside `changeAccount`. */
export async function requireAccountVersion(
  tx: Repositories,
  { id, slug }: OrganizationRecord,
  seen: string | undefined,
): Promise<void> {
  requireVersion(`Organisation ${slug}`, accountVersion(await tx.accounts.get(id)), seen);
}

async function operatorViewOf(
  store: Repositories,
  account: AccountRecord,
  deleted: boolean,
): Promise<OperatorAccountView> {
  return {
    ...(await viewOf(store, account)),
    resourceVersion: accountVersion(account),
    deleted,
    stripe: await stripeStateOf(store, account),
  };
}

export async function getAccount(call: Call, { org }: { org: string }): Promise<AccountView> {
  const { organization } = await authorize(call, org, "viewer");
  return viewOf(call.store, await call.store.accounts.get(organization.id));
}

export async function listAccounts(
  call: Call,
  { cursor, limit, ...filter }: PageInput & { search?: string; deleted: boolean },
): Promise<Page<OperatorAccountView>> {
  requireOperator(call);
  const accounts = await call.store.accounts.list(filter, limit + 1, cursor?.split("/"));
  const page = toPage(accounts, limit, (last) => `${last.organizationName}/${last.organizationId}`);
  const items: OperatorAccountView[] = [];
  for (const account of page.items) items.push(await operatorViewOf(call.store, account, filter.deleted));
  return { ...page, items };
}

/** An operator's change to one organisation, under its lock. */
export async function changeAccount(
  call: Call,
  org: string,
  change: (tx: Repositories, organization: OrganizationRecord) => Promise<void>,
): Promise<OperatorAccountView> {
  requireOperator(call);
  return call.store.transaction(async (tx) => {
    await tx.plans.lockAll();
    const found = await tx.organizations.findBySlug(org);
    const organization = orNotFound(found && (await tx.organizations.lock(found.id)), "organisation", org);
    await change(tx, organization);
    return operatorViewOf(tx, await tx.accounts.get(organization.id), false);
  });
}
