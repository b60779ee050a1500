import { type CoreServices, takeStripeEvent } from "@airfield/core";
import { newId } from "@airfield/domain";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { errorBody, toTrpcError } from "../errors.ts";
import { readBody } from "../request-body.ts";

/** Not a procedure, since the signature covers the body's exact bytes. */
export async function handleStripeRequest(request: Request, services: CoreServices): Promise<Response> {
  const requestId = newId("q");
  try {
    const sender = { auth: services.auth, source: services.auth.sourceOf(request.headers, requestId), actor: null };
    const signature = request.headers.get("stripe-signature") ?? "";
    return Response.json({ message: await takeStripeEvent(services, await readBody(request, sender), signature) });
  } catch (thrown) {
    const error = toTrpcError(thrown);
    if (error.code === "INTERNAL_SERVER_ERROR")
      services.log.error({ error: thrown, requestId }, "a Stripe event failed");
    return Response.json(errorBody(error, requestId), { status: getHTTPStatusCodeFromError(error) });
  }
}
