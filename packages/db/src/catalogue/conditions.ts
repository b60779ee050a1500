import { poolOrganizationId } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";

/** Whether entry `e` belongs in cluster `c`. A warm control plane waits for its owner, whose facts a chart may use. */
export const chosen = Prisma.sql`(c."organizationId" <> ${poolOrganizationId} AND CASE
  WHEN e.cni THEN c.spec #>> '{addons,cni}' = e.name
  ELSE e.policy = 'enforced' OR c.spec #> ARRAY['addons', 'catalogue', e.name] = 'true' END)`;
