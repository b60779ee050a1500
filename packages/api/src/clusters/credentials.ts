import { confirmRotation, issueCredential, issueKubeconfig, listCertificates, startRotation } from "@airfield/core";
import {
  certificateView,
  clusterView,
  credentialInput,
  forceOption,
  issuedCredential,
  issuedKubeconfig,
  pageOf,
  rotationInput,
} from "@airfield/domain";
import { z } from "zod";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Credentials";

const credentialRequest = clusterRef.extend(credentialInput.shape);

export const credentialRoutes = {
  kubeconfig: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/kubeconfig", tag, "Issue a personal kubeconfig"))
    .input(credentialRequest.extend({ exec: z.boolean().default(false).describe("Fetch credentials through the CLI") }))
    .output(issuedKubeconfig)
    .mutation(({ ctx, input }) => issueKubeconfig(ctx, input)),

  credential: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/credential", tag, "Issue a personal client certificate"))
    .input(credentialRequest)
    .output(issuedCredential)
    .mutation(({ ctx, input }) => issueCredential(ctx, input)),

  certificates: procedure
    .meta(rest("GET", "/orgs/{org}/clusters/{name}/certificates", tag, "List a cluster's certificates"))
    .input(clusterRef)
    .output(pageOf(certificateView))
    .query(({ ctx, input }) => listCertificates(ctx, input)),

  rotate: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/rotation", tag, "Start a rotation"))
    .input(clusterRef.extend(rotationInput.shape))
    .output(clusterView)
    .mutation(({ ctx, input }) => startRotation(ctx, input)),

  confirmRotation: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/rotation/confirm", tag, "Let a rotation retire the old keys"))
    .input(clusterRef.extend({ force: forceOption }))
    .output(clusterView)
    .mutation(({ ctx, input }) => confirmRotation(ctx, input)),
};
