import {
  AirfieldError,
  type ErrorCode,
  emailAddress,
  isAirfieldError,
  newId,
  passwordLength,
  portalPath,
  type RequestSource,
  refuseFields,
  systemActor,
  withDeadline,
  zodIssues,
} from "@airfield/domain";
import { z } from "zod";
import { authPrefix, type Engine, type EngineCall } from "./engine.ts";
import type { Limits } from "./limits.ts";
import { refuseForeignOrigin } from "./origins.ts";
import type { AuthServices } from "./services.ts";
import { providerId } from "./single-sign-on.ts";

export interface HandlerServices extends AuthServices {
  auth: { limits: Limits; sourceOf(headers: Headers, requestId: string): RequestSource };
  engine(): Engine;
  singleSignOn(): Engine | undefined;
}

interface Exchange extends HandlerServices {
  request: Request;
  caller: { cookie: string | null; source: RequestSource };
}

const bodyLimitBytes = 4096;
const providerDeadlineMs = 20_000;

const statuses: Record<ErrorCode, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  unavailable: 503,
};

const passwordInput = z.strictObject({ email: emailAddress, password: z.string().max(passwordLength.max) });
const redirectInput = z.strictObject({ next: portalPath, onError: portalPath });

async function readInput<Input>(request: Request, schema: z.ZodType<Input>): Promise<Input> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of request.body ?? []) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > bodyLimitBytes)
      throw new AirfieldError("too_large", `The body is over ${bodyLimitBytes} bytes.`);
  }
  const body: unknown = await new Response(bytes).json().catch(() => {
    throw new AirfieldError("invalid", "The request body is not valid JSON.");
  });
  const result = schema.safeParse(body);
  if (!result.success) throw refuseFields(zodIssues(result.error));
  return result.data;
}

async function signInWithPassword({ request, caller, auth, engine, store }: Exchange): Promise<Response> {
  const body = await readInput(request, passwordInput);
  await auth.limits.countAttempt(caller.source, body.email);
  const response = await engine().call({ ...caller, path: "/sign-in/email", body });
  if (response.status >= 500) throw new Error(`The sign-in ended with status ${response.status}.`);
  if (response.ok) {
    await auth.limits.forgiveAttempt(caller.source, body.email);
    // Its own body has the session's token, which is for the HttpOnly cookie alone.
    return Response.json({}, { headers: response.headers.getSetCookie().map((cookie) => ["set-cookie", cookie]) });
  }
  const user = await store.users.find({ email: body.email });
  if (user !== undefined) {
    const target = { kind: "user", id: user.id, name: user.email };
    const details = { ip: caller.source.ip };
    await store.audit.record(systemActor, { organizationId: null, action: "user.sign_in_failed", target, details });
  }
  throw new AirfieldError("unauthenticated", "The email address or the password is wrong.");
}

async function askProvider(exchange: Exchange, call: Pick<EngineCall, "path" | "body">): Promise<Response> {
  const engine = exchange.singleSignOn();
  if (engine === undefined) throw new AirfieldError("not_found", "Single sign-on is not set up here.");
  const response = await withDeadline(
    engine.call({ ...exchange.caller, ...call }),
    providerDeadlineMs,
    "The provider",
  ).catch((error: unknown) => exchange.log.warn({ error }, "single sign-on failed"));
  // A provider whose discovery failed is unknown to better-auth until it answers.
  if (response && response.status !== 404) return response;
  throw new AirfieldError(
    "unavailable",
    "The single sign-on provider did not answer. Try again, or tell the operator.",
  );
}

async function leaveForProvider(exchange: Exchange, path: string): Promise<Response> {
  const { next, onError } = await readInput(exchange.request, redirectInput);
  const { origin } = new URL(exchange.settings.AIRFIELD_PUBLIC_URL);
  const body = { provider: providerId, callbackURL: origin + next, errorCallbackURL: origin + onError };
  return askProvider(exchange, { path, body: { ...body, disableRedirect: true } });
}

// All else that better-auth offers is left out: those changes go through use cases, which audit them.
const routes: Record<string, (exchange: Exchange) => Promise<Response>> = {
  "POST /sign-in/email": signInWithPassword,
  "POST /sign-out": ({ engine, caller }) => engine().call({ ...caller, path: "/sign-out", body: {} }),
  "POST /sign-in/oidc": (exchange) => leaveForProvider(exchange, "/sign-in/social"),
  "POST /link/oidc": (exchange) => leaveForProvider(exchange, "/link-social"),
  "GET /callback/oidc": (exchange) =>
    askProvider(exchange, { path: `/callback/${providerId}${new URL(exchange.request.url).search}` }),
};

export async function handleAuthRequest(services: HandlerServices, request: Request): Promise<Response> {
  const { auth, settings, log } = services;
  const source = auth.sourceOf(request.headers, newId("q"));
  const headers = new Headers({ "x-request-id": source.requestId, "cache-control": "no-store" });
  auth.limits.answerThrough(source, headers);
  try {
    await auth.limits.countRequests(source, undefined, 1);
    const route = routes[`${request.method} ${new URL(request.url).pathname.slice(authPrefix.length)}`];
    if (route === undefined) throw new AirfieldError("not_found", "There is no such route.");
    refuseForeignOrigin(request, settings.AIRFIELD_PUBLIC_URL);
    const response = await route({ ...services, request, caller: { cookie: request.headers.get("cookie"), source } });
    for (const [name, value] of headers) response.headers.set(name, value);
    return response;
  } catch (error) {
    if (isAirfieldError(error)) {
      return Response.json({ message: error.message, issues: error.issues }, { status: statuses[error.code], headers });
    }
    log.error({ error, requestId: source.requestId }, "a request failed");
    const message = `Airfield could not complete the request. The operator can find the cause in the log under request ${source.requestId}.`;
    return Response.json({ message, issues: [] }, { status: 500, headers });
  }
}
