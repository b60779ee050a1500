import type { CoreServices } from "@airfield/core";
import { newId } from "@airfield/domain";
import { recordApiRequest } from "@airfield/metrics";
import type { TRPCError } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { errorBody, toTrpcError } from "../errors.ts";
import { admitRequest } from "../identity/admit.ts";
import { readInputText } from "../request-body.ts";
import { appRouter } from "../router.ts";
import { type ApiContext, maxBatchSize } from "../trpc.ts";
import { UploadTurn } from "../upload-turn.ts";
import { eventStream } from "./event-stream.ts";
import { openApiDocument, restPrefix } from "./openapi.ts";
import { handleRest, takesUpload } from "./rest.ts";
import { subscription, subscriptionPaths } from "./subscriptions.ts";

const trpcPrefix = "/api/trpc";

/** Serves everything under /api/trpc and /api/v1. `closing` ends live streams, whose readers then reconnect. */
export async function handleApiRequest(
  request: Request,
  services: CoreServices,
  closing?: AbortSignal,
): Promise<Response> {
  const { pathname } = new URL(request.url);
  if (pathname === `${restPrefix}/openapi.json`) return Response.json(openApiDocument());

  const startedAt = performance.now();
  const requestId = newId("q");
  const log = services.log.child({ requestId });
  const headers = new Headers({ "x-request-id": requestId, "cache-control": "no-store, no-transform" });
  const turn = new UploadTurn(headers);
  const logFault = (error: TRPCError): void => {
    if (error.code === "INTERNAL_SERVER_ERROR") log.error({ error: error.cause ?? error }, "a request failed");
  };
  const createContext = async (): Promise<ApiContext> => {
    const admitted = await admitRequest(services, request, requestId, headers);
    return { ...services, ...admitted, log, headers: request.headers };
  };

  async function serveTrpc(): Promise<Response> {
    const { url, method, signal } = request;
    const path = pathname.slice(trpcPrefix.length + 1);
    const upload = method === "POST" && path.split(",").some(takesUpload) ? turn : undefined;
    const admitted = createContext();
    const body = admitted.then((sender) => readInputText(request, sender, upload));
    const context = body.then(() => admitted).catch(throwAsTrpcError);
    const ctx = await context.catch(() => undefined);
    if (ctx && method === "GET" && subscriptionPaths.has(path)) {
      return eventStream(subscription(request, path, ctx, logFault), closing ? [signal, closing] : [signal]);
    }
    return fetchRequestHandler({
      endpoint: trpcPrefix,
      // As a body again, it would be encoded and decoded once more.
      req: Object.assign(new Request(url, { method, signal, headers: request.headers }), { text: () => body }),
      router: appRouter,
      maxBatchSize,
      // Thrown from here, a refusal reaches the caller in tRPC's own envelope.
      createContext: () => context,
      onError: ({ error }) => logFault(error),
    });
  }

  async function serveRest(): Promise<Response> {
    try {
      return await handleRest(request, await createContext(), turn);
    } catch (thrown) {
      const error = toTrpcError(thrown);
      logFault(error);
      return Response.json(errorBody(error, requestId), { status: getHTTPStatusCodeFromError(error) });
    }
  }

  const response = await turn.endAfter(pathname.startsWith(trpcPrefix) ? serveTrpc() : serveRest());
  for (const [name, value] of headers) response.headers.set(name, value);
  if (response.status === 401) response.headers.set("www-authenticate", "Bearer");
  recordApiRequest(request.method, response.status, (performance.now() - startedAt) / 1000);
  return response;
}

function throwAsTrpcError(error: unknown): never {
  throw toTrpcError(error);
}
