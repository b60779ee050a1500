import { type CoreServices, takeStripeEvent } from "@airfield/core";
import { newId } from "@airfield/domain";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { errorBody, toTrpcError } from "../errors.ts";
import { readBody } from "../request-body.ts";

/** Not a procedure, since the signature covers the body's exact bytes. */
export async function handleStripeRequest(request: Request, services: CoreServices): Promise<Response> {
  try {
    const signature = request.headers.get("stripe-signature") ?? "";
    return Response.json({ message: await takeStripeEvent(services, await readBody(request), signature) });
  } catch (thrown) {
    const [error, requestId] = [toTrpcError(thrown), newId("q")];
    if (error.code === "INTERNAL_SERVER_ERROR")
      services.log.error({ error: thrown, requestId }, "a Stripe event failed");
    return Response.json(errorBody(error, requestId), { status: getHTTPStatusCodeFromError(error) });
  }
}
