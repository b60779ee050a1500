import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

export interface OidcProvider {
  settings: Record<string, string>;
  /** Registers the portal as a client. Until then the provider answers 503. */
  admit(portalUrl: string): void;
  close(): Promise<void>;
}

const client = { client_id: "airfield", client_secret: randomUUID() };

// The library's own sign-in page loads a font from the internet.
const signInPage = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Provider account <input name="account"></label><button>Continue</button></form>`;

/** Claims to add, change or (as undefined) leave out, in the ID token and at the userinfo endpoint. */
type Dialect = (account: string, use: string) => Record<string, unknown>;

function createProvider(issuer: string, portalUrl: string, dialect: Dialect | undefined): Provider {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [`${portalUrl}/api/auth/callback/oidc`] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomUUID()] },
    claims: { email: ["email", "email_verified"], profile: ["name", "tid", "idp"] },
    conformIdTokenClaims: dialect === undefined,
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount(_context, sub) {
      const email = sub.replace(/^unverified:/, "");
      const claims = { sub, email, email_verified: email === sub, name: "From Provider" };
      return { accountId: sub, claims: (use) => ({ ...claims, ...dialect?.(sub, use) }) };
    },
  });
}

async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method === "GET") return void response.setHeader("content-type", "text/html").end(signInPage);
  const accountId = new URLSearchParams(await text(request)).get("account") ?? "";
  const grant = new provider.Grant({ accountId, clientId: client.client_id });
  grant.addOIDCScope("openid email profile");
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

/** The oidc-provider library on loopback. An account is an email address, or `unverified:` and an address. */
export async function startOidcProvider(dialect?: Dialect): Promise<OidcProvider> {
  let provider: Provider | undefined;
  const server = createServer((request, response) => {
    if (provider === undefined) return void response.writeHead(503).end();
    if (request.url?.startsWith("/interaction/")) return void interact(provider, request, response);
    void provider.callback()(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    settings: {
      AIRFIELD_OIDC_ISSUER: issuer,
      AIRFIELD_OIDC_CLIENT_ID: client.client_id,
      AIRFIELD_OIDC_CLIENT_SECRET: client.client_secret,
      AIRFIELD_OIDC_NAME: "Example ID",
    },
    admit(portalUrl) {
      provider = createProvider(issuer, portalUrl, dialect);
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
