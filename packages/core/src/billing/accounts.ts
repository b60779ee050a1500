import type { AccountRecord, OrganizationRecord, Repositories } from "@airfield/db";
import {
  type AccountView,
  type OperatorAccountView,
  orNotFound,
  type Page,
  type PageInput,
  toPage,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize, requireOperator } from "../identity/index.ts";

async function viewOf(store: Repositories, account: AccountRecord): Promise<AccountView> {
  const { organizationId: id, organizationName: name, plan, suspension } = account;
  return { id, name, plan, suspension, used: await store.accounts.quotaUse(id) };
}

async function operatorViewOf(
  store: Repositories,
  account: AccountRecord,
  deleted: boolean,
): Promise<OperatorAccountView> {
  const { organizationId, stripeCustomerId: customerId } = account;
  const stripe = customerId === null ? null : { customerId, ...(await store.stripe.backlog(organizationId)) };
  return { ...(await viewOf(store, account)), deleted, stripe };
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
