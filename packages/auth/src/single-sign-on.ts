import { emailAddress, personName } from "@airfield/domain";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { createEngine, type Engine } from "./engine.ts";
import { providerProfile } from "./provider-claims.ts";
import type { AuthServices } from "./services.ts";

export const providerId = "oidc";

/** Apart from the engine for passwords and sessions, since it cannot start until the provider has answered. */
export function createSingleSignOnEngine(services: AuthServices): Engine | undefined {
  const { settings, store } = services;
  const issuer = settings.AIRFIELD_OIDC_ISSUER?.replace(/\/$/, "");
  if (issuer === undefined) return undefined;
  const discoveryUrl = `${issuer}/.well-known/openid-configuration`;
  const provider = genericOAuth({
    config: [
      {
        providerId,
        discoveryUrl,
        clientId: settings.AIRFIELD_OIDC_CLIENT_ID ?? "",
        clientSecret: settings.AIRFIELD_OIDC_CLIENT_SECRET,
        authentication: settings.AIRFIELD_OIDC_CLIENT_SECRET === undefined ? undefined : "basic",
        scopes: ["openid", "email", "profile"],
        pkce: true,
        requireIdTokenVerification: true,
        getUserInfo: (tokens) => providerProfile(settings, discoveryUrl, tokens),
        // Subjects are unique only within an issuer: after a change of provider, its user 1 is someone else.
        accountSubject: ({ profile }) => (profile.sub ? `${issuer} ${profile.sub}` : ""),
        mapProfileToUser: ({ name, email }) => ({ name: personName.safeParse(name).data ?? email ?? "" }),
      },
    ],
  });
  return createEngine(services, {
    plugins: [provider],
    user: {
      async validateUserInfo({ user, source }) {
        const email = emailAddress.safeParse(user.email).data;
        if (email === undefined || user.emailVerified !== true) return { error: "email_not_verified" };
        const open = (settings.AIRFIELD_OIDC_SIGN_UP ?? settings.AIRFIELD_SIGN_UP) === "open";
        if (open || source.action !== "create-user" || (await store.invitations.find({ email }))) return undefined;
        return { error: "not_invited" };
      },
    },
  });
}
