import {
  createHook,
  deleteHook,
  listDeliveries,
  listHooks,
  listPlatformEvents,
  replayDeliveries,
  rotateHookSecret,
  testHook,
} from "@airfield/core";
import {
  deliveryState,
  deliveryView,
  hookUrl,
  hookView,
  hookWithSecret,
  pageInput,
  pageOf,
  platformEvent,
  strictFields,
} from "@airfield/domain";
import { z } from "zod";
import { orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Billing hooks";
const platformTag = "Platform-wide hooks";
const hookId = { id: z.string().max(32).describe("The hook's id") };
const newHook = { url: hookUrl, description: z.string().trim().max(200).default("") };
const rotation = { ...hookId, overlap: z.string().max(32).default("24h").describe("From 0s to 7d") };
const logQuery = { ...hookId, ...pageInput.shape, state: deliveryState.optional() };
const replay = { ...hookId, eventId: z.string().max(32).optional() };
const queuedTest = z.object({ eventId: z.string() });
const queuedCount = z.object({ queued: z.int() });

export const hookRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/hooks", tag, "List hooks"))
    .input(orgRef)
    .output(pageOf(hookView))
    .query(({ ctx, input }) => listHooks(ctx, input)),

  create: procedure
    .meta(rest("POST", "/orgs/{org}/hooks", tag, "Create a hook; the secret is shown once"))
    .input(strictFields({ ...orgRef.shape, ...newHook }))
    .output(hookWithSecret)
    .mutation(({ ctx, input }) => createHook(ctx, input)),

  delete: procedure
    .meta(rest("DELETE", "/orgs/{org}/hooks/{id}", tag, "Delete a hook and its delivery log"))
    .input(strictFields({ ...orgRef.shape, ...hookId }))
    .output(hookView)
    .mutation(({ ctx, input }) => deleteHook(ctx, input)),

  rotateSecret: procedure
    .meta(rest("POST", "/orgs/{org}/hooks/{id}/rotate-secret", tag, "Replace the secret; both sign during the overlap"))
    .input(strictFields({ ...orgRef.shape, ...rotation }))
    .output(hookWithSecret)
    .mutation(({ ctx, input }) => rotateHookSecret(ctx, input)),

  deliveries: procedure
    .meta(rest("GET", "/orgs/{org}/hooks/{id}/deliveries", tag, "List deliveries and their attempts, newest first"))
    .input(strictFields({ ...orgRef.shape, ...logQuery }))
    .output(pageOf(deliveryView))
    .query(({ ctx, input }) => listDeliveries(ctx, input)),

  test: procedure
    .meta(rest("POST", "/orgs/{org}/hooks/{id}/test", tag, "Send a test event"))
    .input(strictFields({ ...orgRef.shape, ...hookId }))
    .output(queuedTest)
    .mutation(({ ctx, input }) => testHook(ctx, input)),

  replay: procedure
    .meta(rest("POST", "/orgs/{org}/hooks/{id}/replay", tag, "Send an event again, or all that are not delivered"))
    .input(strictFields({ ...orgRef.shape, ...replay }))
    .output(queuedCount)
    .mutation(({ ctx, input }) => replayDeliveries(ctx, input)),
};

export const platformHookRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/hooks", platformTag, "List hooks"))
    .input(strictFields({}))
    .output(pageOf(hookView))
    .query(({ ctx, input }) => listHooks(ctx, input)),

  create: procedure
    .meta(rest("POST", "/admin/hooks", platformTag, "Create a hook; the secret is shown once"))
    .input(strictFields(newHook))
    .output(hookWithSecret)
    .mutation(({ ctx, input }) => createHook(ctx, input)),

  delete: procedure
    .meta(rest("DELETE", "/admin/hooks/{id}", platformTag, "Delete a hook and its delivery log"))
    .input(strictFields(hookId))
    .output(hookView)
    .mutation(({ ctx, input }) => deleteHook(ctx, input)),

  rotateSecret: procedure
    .meta(
      rest("POST", "/admin/hooks/{id}/rotate-secret", platformTag, "Replace the secret; both sign during the overlap"),
    )
    .input(strictFields(rotation))
    .output(hookWithSecret)
    .mutation(({ ctx, input }) => rotateHookSecret(ctx, input)),

  deliveries: procedure
    .meta(rest("GET", "/admin/hooks/{id}/deliveries", platformTag, "List deliveries and their attempts, newest first"))
    .input(strictFields(logQuery))
    .output(pageOf(deliveryView))
    .query(({ ctx, input }) => listDeliveries(ctx, input)),

  test: procedure
    .meta(rest("POST", "/admin/hooks/{id}/test", platformTag, "Send a test event"))
    .input(strictFields(hookId))
    .output(queuedTest)
    .mutation(({ ctx, input }) => testHook(ctx, input)),

  replay: procedure
    .meta(rest("POST", "/admin/hooks/{id}/replay", platformTag, "Send an event again, or all that are not delivered"))
    .input(strictFields(replay))
    .output(queuedCount)
    .mutation(({ ctx, input }) => replayDeliveries(ctx, input)),
};

export const platformEventRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/events", "Events", "As an operator, list all events; a cursor is a position"))
    .input(strictFields(pageInput.shape))
    .output(pageOf(platformEvent.extend({ position: z.int().describe("Counts the platform's events from 1") })))
    .query(({ ctx, input }) => listPlatformEvents(ctx, input)),
};
