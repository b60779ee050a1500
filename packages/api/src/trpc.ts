import type { CoreServices } from "@airfield/core";
import type { Actor, RequestSource } from "@airfield/domain";
import { type CallIds, withCallIds } from "@airfield/log";
import { initTRPC } from "@trpc/server";
import type { OpenApiMeta, OpenApiMethod } from "trpc-to-openapi";
import { errorBody, notSignedIn, toTrpcError } from "./errors.ts";
import { refuseUnstorableText } from "./unstorable-text.ts";

export interface ApiContext extends CoreServices {
  actor: Actor | null;
  source: RequestSource;
  headers: Headers;
  /** How many calls the request holds. */
  calls: number;
}

export type ProcedureMeta = OpenApiMeta & { upload?: true };

export const maxBatchSize = 50;
/** An unknown one is sent back as it came. */
const longestPath = 48;

const t = initTRPC
  .context<ApiContext>()
  .meta<ProcedureMeta>()
  .create({
    isDev: false,
    // See http/event-stream.ts.
    sse: { enabled: false },
    errorFormatter: ({ shape, error, ctx }) => {
      const { message, issues } = errorBody(
        error,
        ctx?.source.requestId,
        Math.min(ctx?.calls ?? Infinity, maxBatchSize),
      );
      return { ...shape, message, data: { ...shape.data, path: shape.data.path?.slice(0, longestPath), issues } };
    },
  });

export const router = t.router;

/** Open to anyone, signed in or not. */
export const publicProcedure = t.procedure
  .use(async ({ ctx, next, path, type }) => {
    const ids: CallIds = { requestId: ctx.source.requestId };
    const startedAt = performance.now();
    const result = await withCallIds(ids, next);
    const outcome = result.ok ? "OK" : result.error.code;
    const ms = Math.round(performance.now() - startedAt);
    // Neither input nor message is logged: both can hold secrets. The logger has the request's id already.
    const level = type === "mutation" || outcome === "INTERNAL_SERVER_ERROR" ? "info" : "debug";
    ctx.log[level]({ procedure: path, actorId: ctx.actor?.id, clusterId: ids.clusterId, outcome, ms }, "a call ended");
    return result;
  })
  .use(async ({ next }) => {
    const result = await next();
    if (!result.ok) throw toTrpcError(result.error);
    return result;
  })
  .use(async ({ next, getRawInput }) => {
    refuseUnstorableText(await getRawInput());
    return next();
  });

/** Needs an actor, which makes `ctx` a `Call`. What the actor may do is for the use case to decide. */
export const procedure = publicProcedure.use(({ ctx, next }) => {
  if (ctx.actor === null) throw notSignedIn();
  return next({ ctx: { actor: ctx.actor } });
});

/** One that takes a bundle's content, and so a far larger body than the others. */
export const uploadProcedure = procedure.meta({ upload: true });

/** Also serves the procedure as REST under /api/v1, and lists it in the OpenAPI document. */
export function rest(method: OpenApiMethod, path: `/${string}`, tag: string, summary: string): OpenApiMeta {
  return { openapi: { method, path, tags: [tag], summary, errorResponses: [400, 401, 403, 404, 409, 413, 429] } };
}
