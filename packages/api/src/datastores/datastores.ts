import {
  addDatastore,
  cordonDatastore,
  deleteUnowned,
  getDatastore,
  limitDatastore,
  listDatastores,
  removeDatastore,
  replaceDatastoreCredentials,
  scanDatastore,
  tieDatastore,
  uncordonDatastore,
} from "@airfield/core";
import {
  datastoreTenant,
  datastoreView,
  pageOf,
  resourceVersionOption,
  scanReport,
  strictFields,
  unowned,
} from "@airfield/domain";
import { z } from "zod";
import { procedure, rest } from "../trpc.ts";
import { defragmentationRoutes } from "./defragmentations.ts";
import { datastore, label, noInput, reason, region } from "./schemas.ts";

const tag = "Datastores";
const one = "/admin/datastores/{datastore}";

const pem = z.string().max(64 * 1024);

const connection = z.object({
  endpoints: z
    .array(z.string().max(300))
    .min(1, "Give at least one.")
    .max(9)
    .describe("https://HOST:PORT of each member"),
  caCertificate: pem.describe("PEM; verifies the members"),
  adminCertificate: pem.describe("PEM; its common name is a user with the root role"),
  adminKey: pem,
  signerCertificate: pem.describe("PEM; a CA that the store trusts for clients"),
  signerKey: pem.describe("PEM; signs the tenants' certificates"),
});

const maxTenants = z.number().int().min(1).max(100_000).nullable().describe("Null for no limit");

const tiedRegion = region.nullable().describe("Only its clusters use the store; null serves any region");

export const datastoreRoutes = {
  ...defragmentationRoutes,

  list: procedure
    .meta(rest("GET", "/admin/datastores", tag, "List datastores with their health"))
    .input(noInput)
    .output(pageOf(datastoreView))
    .query(({ ctx }) => listDatastores(ctx)),

  get: procedure
    .meta(rest("GET", one, tag, "Get a datastore and its clusters"))
    .input(strictFields({ datastore }))
    .output(datastoreView.extend({ clusters: z.array(datastoreTenant) }))
    .query(({ ctx, input }) => getDatastore(ctx, input)),

  add: procedure
    .meta(rest("POST", "/admin/datastores", tag, "Add an etcd, after proving it with a probe tenant"))
    .input(
      strictFields({
        name: label,
        ...connection.shape,
        region: tiedRegion.optional(),
        maxTenants: maxTenants.optional(),
      }),
    )
    .output(datastoreView)
    .mutation(({ ctx, input }) => addDatastore(ctx, input)),

  replaceCredentials: procedure
    .meta(rest("PATCH", `${one}/credentials`, tag, "Replace endpoints, CA, admin certificate or signer"))
    .input(
      strictFields({
        datastore,
        ...connection.partial().shape,
        replaced: z.boolean().optional().describe("Accept an etcd that does not hold the datastore's data"),
      }),
    )
    .output(datastoreView)
    .mutation(({ ctx, input }) => replaceDatastoreCredentials(ctx, input)),

  cordon: procedure
    .meta(rest("POST", `${one}/cordon`, tag, "Place no new clusters on a datastore"))
    .input(strictFields({ datastore }))
    .output(datastoreView)
    .mutation(({ ctx, input }) => cordonDatastore(ctx, input)),

  uncordon: procedure
    .meta(rest("POST", `${one}/uncordon`, tag, "Put a cordoned or lost datastore back in service"))
    .input(strictFields({ datastore }))
    .output(datastoreView)
    .mutation(({ ctx, input }) => uncordonDatastore(ctx, input)),

  limit: procedure
    .meta(rest("PUT", `${one}/limit`, tag, "Limit how many clusters a datastore takes"))
    .input(strictFields({ datastore, maxTenants, resourceVersion: resourceVersionOption }))
    .output(datastoreView)
    .mutation(({ ctx, input }) => limitDatastore(ctx, input)),

  tie: procedure
    .meta(rest("PUT", `${one}/region`, tag, "Tie a datastore to a region, or untie it"))
    .input(strictFields({ datastore, region: tiedRegion, resourceVersion: resourceVersionOption }))
    .output(datastoreView)
    .mutation(({ ctx, input }) => tieDatastore(ctx, input)),

  remove: procedure
    .meta(rest("DELETE", one, tag, "Remove a datastore, or declare it lost"))
    .input(strictFields({ datastore, lost: z.boolean().optional().describe("If it is in use, declare it lost") }))
    .output(datastoreView)
    .mutation(({ ctx, input }) => removeDatastore(ctx, input)),

  scan: procedure
    .meta(rest("POST", `${one}/scan`, tag, "Find prefixes, users and roles that nobody owns"))
    .input(strictFields({ datastore }))
    .output(scanReport)
    .mutation(({ ctx, input }) => scanDatastore(ctx, input)),

  deleteUnowned: procedure
    .meta(rest("POST", `${one}/delete-unowned`, tag, "Have the reaper delete what a scan found"))
    .input(
      strictFields({
        datastore,
        items: z
          .array(strictFields({ kind: unowned.shape.kind, name: z.string().max(1024) }))
          .min(1)
          .max(1000),
        reason,
      }),
    )
    .output(z.object({ orphanIds: z.array(z.string()) }))
    .mutation(({ ctx, input }) => deleteUnowned(ctx, input)),
};
