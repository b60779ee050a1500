import { confirmRotation, issueCredential, issueKubeconfig, listCertificates, startRotation } from "@airfield/core";
import { certificateView, clusterView, kubeconfigRole, pageOf, rotationTarget } from "@airfield/domain";
import { z } from "zod";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";
import { authorityInput, force } from "./schemas.ts";

const tag = "Credentials";

const credentialInput = clusterRef.extend({
  role: kubeconfigRole.optional().describe("By default the most that the caller may have"),
  ttl: z.string().max(32).default("1h").describe("Up to 24h"),
  clusterId: z.string().max(32).optional().describe("Refuse if the name now belongs to another cluster"),
});

export const credentialRoutes = {
  kubeconfig: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/kubeconfig", tag, "Issue a personal kubeconfig"))
    .input(credentialInput.extend({ exec: z.boolean().default(false).describe("Fetch credentials through the CLI") }))
    .output(z.object({ kubeconfig: z.string(), role: kubeconfigRole, expiresAt: z.iso.datetime().nullable() }))
    .mutation(({ ctx, input }) => issueKubeconfig(ctx, input)),

  credential: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/credential", tag, "Issue a personal client certificate"))
    .input(credentialInput)
    .output(
      z.object({ certificate: z.string(), privateKey: z.string(), role: kubeconfigRole, expiresAt: z.iso.datetime() }),
    )
    .mutation(({ ctx, input }) => issueCredential(ctx, input)),

  certificates: procedure
    .meta(rest("GET", "/orgs/{org}/clusters/{name}/certificates", tag, "List a cluster's certificates"))
    .input(clusterRef)
    .output(pageOf(certificateView))
    .query(({ ctx, input }) => listCertificates(ctx, input)),

  rotate: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/rotation", tag, "Start a rotation"))
    .input(
      clusterRef.extend({
        target: rotationTarget,
        confirm: z.boolean().optional().describe("Retire the old keys without waiting for a confirmation"),
        force,
        certificateAuthority: authorityInput.optional(),
      }),
    )
    .output(clusterView)
    .mutation(({ ctx, input }) => startRotation(ctx, input)),

  confirmRotation: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/rotation/confirm", tag, "Let a rotation retire the old keys"))
    .input(clusterRef.extend({ force }))
    .output(clusterView)
    .mutation(({ ctx, input }) => confirmRotation(ctx, input)),
};
