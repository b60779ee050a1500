import type { Actor, RequestSource, SignInOptions } from "@airfield/domain";
import { clientAddress, stampPeerAddresses } from "./client-address.ts";
import { createEngine, type Engine } from "./engine.ts";
import { handleAuthRequest } from "./handler.ts";
import { actorOfToken, userActor } from "./identify.ts";
import { Limits } from "./limits.ts";
import { createMailer, type Mailer } from "./mailer.ts";
import { refuseForeignOrigin } from "./origins.ts";
import type { AuthServices } from "./services.ts";
import { createSingleSignOnEngine } from "./single-sign-on.ts";

export class Auth {
  readonly options: SignInOptions;
  readonly limits: Limits;
  readonly mailer: Mailer | undefined;
  private readonly services: AuthServices;
  private started: Engine | undefined;
  private singleSignOn: Engine | undefined;

  constructor(services: AuthServices) {
    this.services = services;
    this.limits = new Limits(services.settings, services.counters && { ...services.counters, log: services.log });
    this.mailer = createMailer(services.settings, services.log);
    const { AIRFIELD_SIGN_UP, AIRFIELD_OIDC_ISSUER, AIRFIELD_OIDC_NAME } = services.settings;
    this.options = {
      signUp: AIRFIELD_SIGN_UP === "open",
      mail: this.mailer !== undefined,
      singleSignOn: AIRFIELD_OIDC_ISSUER === undefined ? null : AIRFIELD_OIDC_NAME,
    };
    stampPeerAddresses();
  }

  /** Serves /api/auth/*. */
  handler(request: Request): Promise<Response> {
    const singleSignOn = (): Engine | undefined => {
      this.singleSignOn ??= createSingleSignOnEngine(this.services);
      return this.singleSignOn;
    };
    return handleAuthRequest({ ...this.services, auth: this, engine: () => this.engine(), singleSignOn }, request);
  }

  sourceOf(headers: Headers, requestId: string): RequestSource {
    const ip = clientAddress(headers, this.services.settings.AIRFIELD_TRUSTED_PROXIES);
    return { requestId, ip, userAgent: headers.get("user-agent")?.slice(0, 256) ?? null };
  }

  /** Who sent the request: by bearer token where there is one, else by session cookie. */
  async identify(request: Request, source: RequestSource): Promise<Actor | null> {
    const bearer = /^bearer\b\s*(.*)$/i.exec(request.headers.get("authorization") ?? "");
    if (bearer !== null) return actorOfToken(this.services, bearer[1] ?? "", source);
    const actor = await this.actorOfSession(request.headers, source);
    if (actor !== null) refuseForeignOrigin(request, this.services.settings.AIRFIELD_PUBLIC_URL);
    return actor;
  }

  /** For rendering pages. It does not ask where the request came from, so it must not authorise a change. */
  async actorOfSession(headers: Headers, source: RequestSource): Promise<Actor | null> {
    const cookie = headers.get("cookie");
    const found = cookie === null ? null : await this.engine().session(cookie);
    return found && userActor(found.user, source, { kind: "session", id: found.id, expiresAt: found.expiresAt });
  }

  private engine(): Engine {
    this.started ??= createEngine(this.services);
    return this.started;
  }
}

export function createAuth(services: AuthServices): Auth {
  return new Auth(services);
}
