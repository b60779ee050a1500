import { poolOrganizationId, roleCovers, roles } from "@airfield/domain";

import { Prisma } from "../generated/client.ts";

// SQL over a bundle `b` and a cluster `c`.

// The roles that may fetch an admin kubeconfig.
const writers = Prisma.join(roles.filter((role) => roleCovers(role, "member")));

/** A `BundleHold`, or null. A key's row outlives its expiry, and goes only when the key is revoked. */
export const authorHold = Prisma.sql`CASE
  WHEN b."organizationId" IS NULL OR EXISTS (SELECT FROM "ApiKey" k WHERE k.id = b."authorId") THEN NULL
  WHEN b."authorName" LIKE 'apikey:%' THEN 'key_revoked'
  ELSE CASE (SELECT m.role IN (${writers}) FROM "Member" m
      WHERE m."organizationId" = b."organizationId" AND m."userId" = b."authorId")
    WHEN true THEN NULL WHEN false THEN 'demoted' ELSE 'removed' END END`;

/** The bundles of the cluster's organisation, and the catalogue's. */
export const withinReach = Prisma.sql`(b."organizationId" = c."organizationId" OR b."organizationId" IS NULL)`;

/** Whether the catalogue's entry `e` belongs in `c`. A warm control plane waits for its owner. */
export const chosen = Prisma.sql`(c."organizationId" <> ${poolOrganizationId} AND CASE
  WHEN e.cni THEN c.spec #>> '{addons,cni}' = e.name
  ELSE e.policy = 'enforced' OR c.spec #> ARRAY['addons', 'catalogue', e.name] = 'true' END)`;

export const attached = Prisma.sql`coalesce(b."deletedAt" IS NULL AND CASE
  WHEN b."organizationId" IS NULL THEN EXISTS (SELECT FROM "CatalogueEntry" e WHERE e."bundleId" = b.id AND ${chosen})
  ELSE b."organizationId" = c."organizationId" AND (b."clusterId" = c.id OR c.labels @> b.selector) END, false)`;

export const present = Prisma.sql`(
  EXISTS (SELECT FROM "AppliedObject" o WHERE o."bundleId" = b.id AND o."clusterId" = c.id)
  OR EXISTS (SELECT FROM "BundleRelease" l WHERE l."bundleId" = b.id AND l."clusterId" = c.id))`;
