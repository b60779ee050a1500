import type { UserRecord } from "@airfield/db";
import { errorMessage, type JsonObject, newId, type RequestSource } from "@airfield/domain";
import { type BetterAuthOptions, betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { userActor } from "./identify.ts";
import { ownOrigins } from "./origins.ts";
import type { AuthServices } from "./services.ts";

export interface FoundSession {
  id: string;
  expiresAt: Date;
  user: Pick<UserRecord, "id" | "email" | "operator">;
}

export interface EngineCall {
  path: string;
  cookie: string | null;
  source: RequestSource;
  /** With one, the call is a POST. */
  body?: JsonObject;
}

/** better-auth, which sees only the requests that handler.ts has made up for it. */
export interface Engine {
  call(call: EngineCall): Promise<Response>;
  session(cookie: string): Promise<FoundSession | null>;
}

export const authPrefix = "/api/auth";
const addressHeader = "x-client-address";

function toRequest(origin: string, { path, cookie, source, body }: EngineCall): Request {
  const headers = {
    origin,
    cookie: cookie ?? "",
    "content-type": "application/json",
    "user-agent": source.userAgent ?? "",
    "x-request-id": source.requestId,
    [addressHeader]: source.ip ?? "",
  };
  return new Request(origin + authPrefix + path, {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
  });
}

function auditHooks({ store }: AuthServices): BetterAuthOptions["databaseHooks"] {
  async function record(
    userId: string,
    verb: string,
    context: { request?: Request } | null,
    details: JsonObject,
  ): Promise<void> {
    const user = await store.users.find({ id: userId });
    const header = (name: string): string | null => context?.request?.headers.get(name) || null;
    const requestId = header("x-request-id");
    // Without a request, better-auth is only clearing out a session that has expired.
    if (user === undefined || requestId === null) return;
    const actor = userActor(user, { requestId, ip: header(addressHeader), userAgent: header("user-agent") });
    const target = { kind: "user", id: user.id, name: user.email };
    await store.audit.record(actor, { organizationId: null, action: `user.${verb}`, target, details });
  }
  // Airfield never calls the provider for a user, so it keeps none of the provider's tokens.
  const withoutTokens = { accessToken: null, refreshToken: null, idToken: null };
  return {
    user: { create: { after: (user, context) => record(user.id, "sign_up", context, {}) } },
    account: {
      create: {
        before: async (account) => ({ data: { ...account, ...withoutTokens } }),
        after: (account, context) => record(account.userId, "link_oidc", context, { subject: account.accountId }),
      },
    },
    session: {
      create: {
        after: async ({ id, userId }, context) => {
          const method = context?.path === "/sign-in/email" ? "password" : "oidc";
          await store.sessions.removeExpired(userId);
          await record(userId, "sign_in", context, { method, sessionId: id });
        },
      },
      delete: { after: ({ id, userId }, context) => record(userId, "sign_out", context, { sessionId: id }) },
    },
  };
}

export function createEngine(services: AuthServices, extra: Pick<BetterAuthOptions, "plugins" | "user"> = {}): Engine {
  const { store, settings, log } = services;
  const { origin, port, protocol } = new URL(settings.AIRFIELD_PUBLIC_URL);
  const auth = betterAuth({
    baseURL: origin,
    basePath: authPrefix,
    secret: settings.AIRFIELD_AUTH_SECRET,
    database: prismaAdapter(store.adapterClient, { provider: "postgresql", transaction: true }),
    telemetry: { enabled: false },
    // Its own limits count by a header that a client can forge; limits.ts stands in front instead.
    rateLimit: { enabled: false },
    trustedOrigins: ownOrigins(origin),
    emailAndPassword: { enabled: true, disableSignUp: true },
    // A fixed end: a session is never written while it is in use, and never outlasts the provider's word for long.
    session: { expiresIn: settings.AIRFIELD_SESSION_LIFETIME, disableSessionRefresh: true },
    account: { updateAccountOnSignIn: false, accountLinking: { requireLocalEmailVerified: true } },
    user: { ...extra.user, additionalFields: { operator: { type: "boolean", defaultValue: false, input: false } } },
    plugins: extra.plugins,
    onAPIError: { errorURL: "/sign-in" },
    databaseHooks: auditHooks(services),
    advanced: {
      // Browsers share cookies between ports, and two homes may run on one machine.
      cookiePrefix: port === "" ? "airfield" : `airfield-${port}`,
      useSecureCookies: protocol === "https:",
      // Said outright, since the default turns it off under NODE_ENV=test.
      disableOriginCheck: false,
      ipAddress: { ipAddressHeaders: [addressHeader], ipv6Subnet: 128 },
      database: { generateId: ({ model }) => newId(model.charAt(0)) },
    },
    logger: {
      log: (level, message, ...details) => {
        // Only errors' messages: other details can hold tokens.
        const causes = details.filter((detail) => detail instanceof Error).map(errorMessage);
        log[level]({ causes }, message);
      },
    },
  });
  return {
    call: (call) => auth.handler(toRequest(origin, call)),
    async session(cookie) {
      const found = await auth.api.getSession({ headers: new Headers({ cookie }) });
      if (found === null) return null;
      const { id, email, operator } = found.user;
      return {
        id: found.session.id,
        expiresAt: found.session.expiresAt,
        user: { id, email, operator: operator === true },
      };
    },
  };
}
