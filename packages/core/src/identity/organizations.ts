import type { OrganizationRecord, Repositories } from "@airfield/db";
import {
  type Actor,
  AirfieldError,
  conflict,
  type OrganizationView,
  orNotFound,
  type Page,
  type PageInput,
  refuseField,
  toPage,
} from "@airfield/domain";
import { organizationAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { authorize, requirePerson } from "./authorize.ts";
import { toOrganizationView } from "./views.ts";

export function refuseIfOrganizationDeleting({ slug, deletionRequestedAt }: OrganizationRecord): void {
  if (deletionRequestedAt !== null) throw conflict(`Organisation ${slug} is being deleted.`);
}

export function mayCreateOrganizations({ actor, settings }: Call): boolean {
  const who = settings.AIRFIELD_ORG_CREATION ?? (settings.AIRFIELD_SIGN_UP === "open" ? "anyone" : "operators");
  return actor.kind === "user" && (actor.operator || who === "anyone");
}

export async function foundOrganization(
  tx: Repositories,
  actor: Actor,
  name: string,
  ownerId: string,
): Promise<OrganizationRecord> {
  const organization = await tx.organizations.create(name);
  if (organization === undefined) throw refuseField("name", `${name} is taken. Choose another name.`, "conflict");
  await tx.members.add(organization.id, ownerId, "owner");
  await tx.audit.record(actor, organizationAction(organization, "create"));
  return organization;
}

export async function createOrganization(call: Call, { name }: { name: string }): Promise<OrganizationView> {
  const person = requirePerson(call);
  if (!mayCreateOrganizations(call)) {
    throw new AirfieldError(
      "forbidden",
      "Only operators create organisations here. Ask one, or ask for an invitation.",
    );
  }
  return call.store.transaction(async (tx) => {
    await tx.users.lock(person.id);
    const most = call.settings.AIRFIELD_ORGS_PER_PERSON;
    const owned = (await tx.members.ofUser(person.id)).filter(({ role }) => role === "owner");
    if (!person.operator && owned.length >= most) {
      throw conflict(`One person may own ${most} organisations. Delete one, or ask the operator.`);
    }
    return toOrganizationView({ organization: await foundOrganization(tx, person, name, person.id), role: "owner" });
  });
}

export async function organizationsOfActor({ actor, store }: Call): Promise<OrganizationView[]> {
  if (actor.kind !== "apiKey") return (await store.members.ofUser(actor.id)).map(toOrganizationView);
  const organization = await store.organizations.find(actor.organizationId);
  return organization === undefined ? [] : [toOrganizationView({ organization, role: actor.role })];
}

export async function listOrganizations(
  call: Call,
  { cursor = "", limit }: PageInput,
): Promise<Page<OrganizationView>> {
  const following = (await organizationsOfActor(call)).filter(({ name }) => name > cursor);
  following.sort((a, b) => (a.name < b.name ? -1 : 1));
  return toPage(following, limit, ({ name }) => name);
}

export async function getOrganization(call: Call, { org }: { org: string }): Promise<OrganizationView> {
  return toOrganizationView(await authorize(call, org, "viewer"));
}

/** Creates in one organisation take turns, which is what makes idempotency keys and quotas exact. */
export async function lockForCreation(tx: Repositories, { id, slug }: OrganizationRecord): Promise<void> {
  refuseIfOrganizationDeleting(orNotFound(await tx.organizations.lock(id), "organisation", slug));
}
