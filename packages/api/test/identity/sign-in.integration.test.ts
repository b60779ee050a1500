import { createAuth } from "@airfield/auth";
import { newId } from "@airfield/domain";
import { openJobs } from "@airfield/jobs";
import { startValkey, startWeb, type TestWeb } from "@airfield/testkit";
import {
  addPerson,
  cookiesOf,
  type Mailbox,
  type OidcProvider,
  postAuth,
  signIn,
  startMailbox,
  startOidcProvider,
  tokenOfLink,
} from "@airfield/testkit/identity";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { actionsOn, getMe, mutateWithCookie, newOrg, statusOf } from "./support.ts";

const password = "a long enough password";
const newEmail = () => `${newId("p")}@example.test`;

let p: TestWeb;
let stranger: TestWeb["api"];
let mailbox: Mailbox;
let provider: OidcProvider;
let startingSettings: TestWeb["core"]["settings"];

beforeAll(async () => {
  [p, mailbox, provider] = await Promise.all([startWeb(), startMailbox(), startOidcProvider()]);
  stranger = p.clientFor(undefined);
  startingSettings = p.core.settings;
  provider.admit(p.url);
});
afterAll(() => Promise.all([p?.close(), mailbox?.close(), provider?.close()]));

/** As a restart of the portal with these settings does. */
function configure(settings = {}) {
  p.core.settings = { ...startingSettings, ...settings };
  p.core.auth = createAuth(p.core);
}

async function invite(email, org = "default", role = "member") {
  return tokenOfLink((await p.api.invitations.create.mutate({ org, email, role })).url);
}

describe("sessions", () => {
  beforeEach(() => configure());

  it("live in an HttpOnly cookie from sign-in to sign-out, and both are audited", async () => {
    const { email, password } = await addPerson(p);
    const response = await postAuth(p.url, "/sign-in/email", { email: ` ${email.toUpperCase()}`, password });
    expect(response.headers.getSetCookie()).toEqual([expect.stringMatching(/HttpOnly.*SameSite=Lax/)]);
    expect(await response.json()).toEqual({});
    const cookie = cookiesOf(response);
    expect(await (await getMe(p, cookie)).json()).toMatchObject({
      email,
      operator: false,
      credential: { kind: "session" },
    });
    expect((await postAuth(p.url, "/sign-out", {}, { cookie })).status).toBe(200);
    expect((await getMe(p, cookie)).status).toBe(401);
    expect((await p.api.admin.audit.list.query({ actor: email })).items).toMatchObject([
      { action: "user.sign_out", ip: "127.0.0.1" },
      { action: "user.sign_in", ip: "127.0.0.1", details: { method: "password" } },
    ]);
  });

  it("answer a wrong password and an unknown address alike", async () => {
    const { email } = await addPerson(p);
    const answers = [];
    for (const address of [email, newEmail()]) {
      const response = await postAuth(p.url, "/sign-in/email", { email: address, password: "wrong" });
      answers.push([response.status, await response.text(), cookiesOf(response)]);
    }
    expect(answers[0]).toEqual([401, answers[1][1], ""]);
    expect(await actionsOn(p, email)).toEqual(["user.sign_in_failed"]);
  });

  it("change nothing for a request from another origin", async () => {
    const { email, password } = await addPerson(p);
    const cookie = await signIn(p.url, email, password);
    const rename = async (headers) => (await mutateWithCookie(p, cookie, "me.rename", { name: "New" }, headers)).status;
    expect(await rename({})).toBe(403);
    expect(await rename({ origin: "http://127.0.0.1:1" })).toBe(403);
    expect(await rename({ origin: p.url, "sec-fetch-site": "same-site" })).toBe(403);
    expect(await rename({ "sec-fetch-site": "same-origin" })).toBe(200);
    expect(
      (await postAuth(p.url, "/sign-in/email", { email, password }, { origin: "https://other.example.test" })).status,
    ).toBe(403);
  });

  it("offer none of the library's unaudited routes, and refuse oversized bodies", async () => {
    for (const path of [
      "/sign-up/email",
      "/update-user",
      "/change-password",
      "/reset-password",
      "/sign-in/social",
      "/sign-in/oidc",
    ]) {
      expect((await postAuth(p.url, path, { next: "/", onError: "/" })).status, path).toBe(404);
    }
    expect((await postAuth(p.url, "/sign-in/email", { email: "x".repeat(5000) })).status).toBe(413);
  });

  it("end elsewhere when the password is changed, and cannot be ended by someone else", async () => {
    const person = await addPerson(p);
    const [here, elsewhere] = await Promise.all([1, 2].map(() => signIn(p.url, person.email, person.password)));
    const [session] = (await person.api.me.sessions.query()).items;
    expect(await statusOf(p.api.me.endSession.mutate({ id: session.id }))).toBe(404);
    const change = (currentPassword) => mutateWithCookie(p, here, "me.changePassword", { currentPassword, password });
    expect((await change("wrong")).status).toBe(400);
    expect((await change(person.password)).status).toBe(200);
    expect([(await getMe(p, here)).status, (await getMe(p, elsewhere)).status]).toEqual([200, 401]);
    await expect(signIn(p.url, person.email, person.password)).rejects.toThrow("401");
    await signIn(p.url, person.email, password);
  });

  it("use Secure cookies at an https address", async () => {
    const { email, password } = await addPerson(p);
    configure({ AIRFIELD_PUBLIC_URL: "https://airfield.example.test" });
    const response = await postAuth(
      p.url,
      "/sign-in/email",
      { email, password },
      { origin: "https://airfield.example.test" },
    );
    expect(response.headers.getSetCookie()).toEqual([expect.stringMatching(/^__Secure-airfield\..*; Secure/)]);
  });
});

describe("with sign-up closed and no mail", () => {
  beforeEach(() => configure());

  it("only an invitation makes an account, once, and only for its own address", async () => {
    const email = newEmail();
    const signUp = (input) => statusOf(stranger.account.signUp.mutate({ email, name: "New", password, ...input }));
    expect(await signUp({})).toBe(403);
    const invitation = await invite(email, "default", "viewer");
    expect(await stranger.invitations.preview.mutate({ token: invitation })).toMatchObject({
      org: "default",
      email,
      role: "viewer",
    });
    expect(await signUp({ invitation, email: "other@example.test" })).toBe(403);
    expect(await p.core.store.users.find({ email: "other@example.test" })).toBeUndefined();
    expect(await signUp({ invitation, password: "short" })).toBe(400);
    expect(await signUp({ invitation })).toBe(200);
    expect(await signUp({ invitation })).toBe(404);
    expect((await (await getMe(p, await signIn(p.url, email, password))).json()).organizations).toMatchObject([
      { name: "default", role: "viewer" },
    ]);
    expect(await actionsOn(p, email)).toEqual([
      "invitation.create",
      "user.sign_up",
      "invitation.accept",
      "user.sign_in",
    ]);
  });

  it("an invitation never sets the password of an account that exists", async () => {
    const [person, other] = await Promise.all([addPerson(p), addPerson(p)]);
    const token = await invite(person.email);
    expect(
      await statusOf(stranger.account.signUp.mutate({ email: person.email, name: "New", password, invitation: token })),
    ).toBe(409);
    expect(await statusOf(other.api.invitations.accept.mutate({ token }))).toBe(403);
    expect(await person.api.invitations.accept.mutate({ token })).toMatchObject({ name: "default", role: "member" });
    expect(await statusOf(invite(person.email))).toBe(409);
  });

  it("an invitation ends when it is replaced, revoked or expired, or its maker loses the right to it", async () => {
    const org = await newOrg(p);
    const [demoted, removed] = await Promise.all([1, 2].map(() => addPerson(p, { org, role: "admin" })));
    const key = await p.api.apiKeys.create.mutate({ org, name: "hr", role: "admin" });
    const ends = [
      [p.api, ({ email }) => invite(email, org)],
      [p.api, ({ id }) => p.api.invitations.revoke.mutate({ org, id })],
      [p.api, ({ id }) => p.sql(`UPDATE "Invitation" SET "expiresAt" = now() - interval '1s' WHERE id = $1`, [id])],
      [demoted.api, () => p.api.members.setRole.mutate({ org, member: demoted.id, role: "member" })],
      [removed.api, () => p.api.members.remove.mutate({ org, member: removed.id })],
      [p.clientFor(key.token), () => p.api.apiKeys.revoke.mutate({ org, id: key.id })],
    ];
    for (const [maker, end] of ends) {
      const invitation = await maker.invitations.create.mutate({ org, email: newEmail() });
      const preview = () => statusOf(stranger.invitations.preview.mutate({ token: tokenOfLink(invitation.url) }));
      expect([invitation.mail, await preview()]).toEqual(["off", 200]);
      await end(invitation);
      expect(await preview(), String(end)).toBe(404);
    }
  });

  it("an operator's link resets a password until it expires", async () => {
    const person = await addPerson(p, { role: "owner" });
    const { email } = person;
    await expect(stranger.account.requestPasswordReset.mutate({ email })).rejects.toThrow("Ask its operator");
    expect(await statusOf(person.api.admin.users.passwordLink.mutate({ email }))).toBe(403);
    const set = ({ url }) => statusOf(stranger.account.setPassword.mutate({ token: tokenOfLink(url), password }));
    const stale = await p.api.admin.users.passwordLink.mutate({ email });
    await p.sql(`UPDATE "PasswordLink" SET "expiresAt" = now() - interval '1s'`);
    expect(await set(stale)).toBe(404);
    const cookie = await signIn(p.url, email, person.password);
    expect(await set(await p.api.admin.users.passwordLink.mutate({ email }))).toBe(200);
    expect((await getMe(p, cookie)).status).toBe(401);
    await signIn(p.url, email, password);
  });
});

describe("with sign-up open", () => {
  it("anyone makes an account, and organisations up to the limit", async () => {
    configure({ AIRFIELD_SIGN_UP: "open", AIRFIELD_ORGS_PER_PERSON: 2 });
    const email = newEmail();
    expect(await stranger.account.signUp.mutate({ email, name: "New", password })).toEqual({ next: "signIn" });
    const cookie = await signIn(p.url, email, password);
    const creations = await Promise.all(
      [1, 2, 3, 4].map(() => mutateWithCookie(p, cookie, "orgs.create", { name: newId("t") })),
    );
    expect(creations.map(({ status }) => status).sort()).toEqual([200, 200, 409, 409]);
  });

  it("and mail set up, the address is proved first and known addresses are not given away", async () => {
    configure({ AIRFIELD_SIGN_UP: "open", ...mailbox.settings });
    const email = newEmail();
    for (const address of [email, (await addPerson(p)).email]) {
      expect(await stranger.account.signUp.mutate({ email: address, name: "New" })).toEqual({ next: "readMail" });
    }
    await stranger.account.setPassword.mutate({ token: tokenOfLink(await mailbox.nextLink(email)), password });
    expect((await getMe(p, await signIn(p.url, email, password))).status).toBe(200);
  });
});

describe("with mail", () => {
  beforeEach(() => configure(mailbox.settings));

  it("an invitation is mailed, and a refused mail still leaves the link", async () => {
    const email = newEmail();
    const sent = await p.api.invitations.create.mutate({ org: "default", email });
    const preview = await stranger.invitations.preview.mutate({ token: tokenOfLink(await mailbox.nextLink(email)) });
    expect([sent.mail, preview.email]).toEqual(["sent", email]);
    const bounced = await p.api.invitations.create.mutate({ org: "default", email: "bounce@example.test" });
    expect(bounced.mail).toBe("failed");
    expect(await statusOf(stranger.invitations.preview.mutate({ token: tokenOfLink(bounced.url) }))).toBe(200);
  });

  it("the first reset hands the account to the mailbox's owner; later ones keep their tokens", async () => {
    const { email, api } = await addPerson(p);
    async function reset() {
      await stranger.account.requestPasswordReset.mutate({ email });
      await stranger.account.setPassword.mutate({ token: tokenOfLink(await mailbox.nextLink(email)), password });
    }
    await reset();
    expect(await statusOf(api.me.get.query())).toBe(401);
    const created = await mutateWithCookie(p, await signIn(p.url, email, password), "tokens.create", {
      name: "laptop",
    });
    await reset();
    expect(await statusOf(p.clientFor((await created.json()).result.data.token).me.get.query())).toBe(200);
  });

  it.each([
    ["the mailed link proves the address, so a first reset ends nothing", true],
    ["the link that the inviter saw does not, and the mail and the form say what a first reset ends", false],
  ])("%s", async (_, byMail) => {
    const email = newEmail();
    const { url } = await p.api.invitations.create.mutate({ org: "default", email, role: "admin" });
    const mailed = await mailbox.nextLink(email);
    await stranger.account.signUp.mutate({
      email,
      name: "New",
      password,
      invitation: tokenOfLink(byMail ? mailed : url),
    });
    const created = await mutateWithCookie(p, await signIn(p.url, email, password), "tokens.create", { name: "mine" });
    const api = p.clientFor((await created.json()).result.data.token);
    const known = await api.apiKeys.create.mutate({ org: "default", name: "known", role: "viewer" });
    const odd = await api.apiKeys.create.mutate({ org: "default", name: "odd", role: "viewer" });

    await stranger.account.requestPasswordReset.mutate({ email });
    const token = tokenOfLink(await mailbox.nextLink(email));
    const { ends } = await stranger.account.previewPasswordLink.mutate({ token });
    await stranger.account.setPassword.mutate({ token, password, ...(byMail ? {} : { takeOver: [known.id] }) });
    const clients = [api, p.clientFor(known.token), p.clientFor(odd.token)];
    expect(await Promise.all(clients.map(({ me }) => statusOf(me.get.query())))).toEqual(
      byMail ? [200, 200, 200] : [401, 200, 401],
    );
    expect(ends.map(({ name }) => name)).toEqual(byMail ? [] : ["mine", "known", "odd"]);
    expect(mailbox.mailsTo(email)[1].includes("also ends")).toBe(!byMail);
  });

  it("a reset says nothing of an unknown address, and cannot flood a known one", async () => {
    expect(await statusOf(stranger.account.requestPasswordReset.mutate({ email: newEmail() }))).toBe(200);
    const { email, id } = await addPerson(p);
    await Promise.all(Array.from({ length: 8 }, () => stranger.account.requestPasswordReset.mutate({ email })));
    expect(await p.core.store.passwordLinks.countMailed(id)).toBe(5);
  });
});

describe("rate limits", () => {
  const guess = (email, forwardedFor) =>
    postAuth(p.url, "/sign-in/email", { email, password: "wrong" }, { "x-forwarded-for": forwardedFor });

  it("stop guesses whatever address the client claims, and leave other accounts and good sign-ins alone", async () => {
    configure({ AIRFIELD_SIGN_IN_RATE_LIMIT: 2 });
    const [target, other] = await Promise.all([addPerson(p), addPerson(p)]);
    const answers = await Promise.all([1, 2, 3, 4].map((host) => guess(target.email, `192.0.2.${host}`)));
    expect(answers.map(({ status }) => status).sort()).toEqual([401, 401, 429, 429]);
    expect(Number(answers.find(({ status }) => status === 429).headers.get("retry-after"))).toBeGreaterThan(0);
    for (let round = 0; round < 3; round++) await signIn(p.url, other.email, other.password);
  });

  it("count failed sign-ins over all portal processes, and for each one while Valkey is down", async () => {
    const valkey = await startValkey();
    const counters = openJobs(valkey.url, "limits", p.core.log);
    onTestFinished(() => counters.close().then(valkey.close));
    await counters.ping();
    const settings = { ...startingSettings, AIRFIELD_SIGN_IN_RATE_LIMIT: 2 };
    const portals = [1, 2, 3].map(() => createAuth({ ...p.core, settings, counters }));
    const [target, other] = await Promise.all([addPerson(p), addPerson(p)]);
    const statuses = [];
    for (const portal of portals) {
      p.core.auth = portal;
      await signIn(p.url, other.email, other.password);
      statuses.push((await guess(target.email, "")).status);
    }
    expect(statuses).toEqual([401, 401, 429]);

    await valkey.stop();
    expect([(await guess(target.email, "")).status, (await guess(target.email, "")).status]).toEqual([401, 429]);
  });

  it("take the client's address from a trusted proxy, but not what the client wrote before it", async () => {
    configure({ AIRFIELD_SIGN_IN_RATE_LIMIT: 1, AIRFIELD_TRUSTED_PROXIES: ["127.0.0.0/8"] });
    const { email } = await addPerson(p);
    const statuses = [];
    for (const chain of [
      "192.0.2.1",
      "192.0.2.9, 192.0.2.1:4000",
      "192.0.2.2, 127.0.0.5",
      "2001:db8::1",
      "[2001:db8::2]:4000",
    ]) {
      statuses.push((await guess(email, chain)).status);
    }
    expect(statuses).toEqual([401, 429, 401, 401, 429]);
    const { items } = await p.api.admin.audit.list.query({ target: email });
    expect(items.map(({ details }) => details.ip)).toEqual(["2001:db8::1", "192.0.2.2", "192.0.2.1"]);
  });

  it("count each caller's API calls apart, a batch by its calls", async () => {
    configure({ AIRFIELD_API_RATE_LIMIT: 3 });
    const { token } = await addPerson(p);
    const get = (path) => fetch(`${p.url}/api/${path}`, { headers: { authorization: `Bearer ${token}` } });
    expect((await get("trpc/me.get,me.get,me.get?batch=1")).status).toBe(200);
    const refused = await get("v1/me");
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, expect.stringMatching(/^\d+$/)]);
    expect(await statusOf(p.api.me.get.query())).toBe(200);
  });
});

describe("single sign-on", () => {
  beforeEach(() => configure(provider.settings));

  /** Follows the redirects as a browser does, to the page of the portal where they end. */
  async function throughProvider(account, { path = "/sign-in/oidc", cookie = "", dropState = false } = {}) {
    const start = await postAuth(p.url, path, { next: "/done", onError: "/failed" }, { cookie });
    let url = new URL((await start.json()).url);
    let cookies = [cookie, dropState ? "" : cookiesOf(start)].filter(Boolean).join("; ");
    while (url.origin !== p.url || url.pathname.startsWith("/api/")) {
      const form = url.pathname.startsWith("/interaction/") && {
        method: "POST",
        body: new URLSearchParams({ account }),
      };
      const response = await fetch(url, { redirect: "manual", headers: { cookie: cookies }, ...form });
      cookies = [cookiesOf(response), cookies].filter(Boolean).join("; ");
      url = new URL(response.headers.get("location") ?? expect.unreachable(await response.text()), url);
    }
    const me = await getMe(p, cookies);
    return { error: url.searchParams.get("error"), me: me.ok ? await me.json() : null };
  }

  it("waits for a provider that is down, while passwords go on working", async () => {
    const late = await startOidcProvider();
    onTestFinished(late.close);
    configure(late.settings);
    const person = await addPerson(p);
    expect((await postAuth(p.url, "/sign-in/oidc", { next: "/", onError: "/" })).status).toBe(503);
    await signIn(p.url, person.email, person.password);
    late.admit(p.url);
    expect((await postAuth(p.url, "/sign-in/oidc", { next: "/", onError: "/" })).status).toBe(200);
  });

  it("makes an account only for someone invited, and keeps none of the provider's tokens", async () => {
    const email = newEmail();
    expect(await throughProvider(email)).toEqual({ error: "not_invited", me: null });
    await invite(email);
    const { me } = await throughProvider(email);
    expect(me).toMatchObject({ email, name: "From Provider", operator: false, signInMethods: ["oidc"] });
    expect((await throughProvider(email)).me.id).toBe(me.id);
    expect(await actionsOn(p, me.id)).toEqual(["user.sign_up", "user.link_oidc", "user.sign_in", "user.sign_in"]);
    expect(await p.sql(`SELECT "accessToken", "idToken" FROM "Account" WHERE "userId" = $1`, [me.id])).toEqual([
      { accessToken: null, idToken: null },
    ]);
  });

  it("lets no unverified address in, neither to a new account nor to one that exists", async () => {
    const invited = newEmail();
    await invite(invited);
    for (const email of [invited, (await p.api.me.get.query()).email]) {
      expect(await throughProvider(`unverified:${email}`)).toEqual({ error: expect.any(String), me: null });
    }
  });

  async function withProvider(dialect, settings = {}) {
    const other = await startOidcProvider(dialect);
    onTestFinished(other.close);
    other.admit(p.url);
    configure({ ...other.settings, AIRFIELD_OIDC_SIGN_UP: "open", ...settings });
  }
  const admitted = async (account) => (await throughProvider(account)).me !== null;

  it("asks the userinfo endpoint where the ID token has the address alone, as Okta's does", async () => {
    await withProvider((account, use) => {
      if (use === "userinfo") return {};
      return { email_verified: undefined, ...(account.startsWith("other") && { email: "victim@example.test" }) };
    });
    expect([await admitted(newEmail()), await admitted(`unverified:${newEmail()}`)]).toEqual([true, false]);
    expect((await throughProvider("other@example.test")).me.email).toBe("other@example.test");
  });

  it("takes an address of which the provider says nothing, as Entra ID does, only by domain and tenant", async () => {
    const odd = {
      foreign: { tid: "theirs" },
      guest: { idp: "https://sts.example.test/" },
      denied: { email_verified: false },
    };
    const dialect = (account) => ({ email_verified: undefined, tid: "ours", ...odd[account.split("@")[0]] });
    await withProvider(dialect);
    expect(await admitted(newEmail())).toBe(false);
    await withProvider(dialect, { AIRFIELD_OIDC_TRUSTED_DOMAINS: ["example.test"], AIRFIELD_OIDC_TENANT: "ours" });
    expect(await admitted("Someone@Example.test")).toBe(true);
    const others = [
      "a@sub.example.test",
      "a@notexample.test",
      ...Object.keys(odd).map((name) => `${name}@example.test`),
    ];
    for (const account of others) expect(await admitted(account), account).toBe(false);
  });

  it("joins an account whose address was never proved only when its holder asks", async () => {
    const { email, password, id } = await addPerson(p);
    expect(await throughProvider(email)).toEqual({ error: "account_not_linked", me: null });
    const link = { path: "/link/oidc", cookie: await signIn(p.url, email, password) };
    expect((await throughProvider(newEmail(), link)).error).not.toBeNull();
    expect((await throughProvider(email, link)).error).toBeNull();
    expect((await throughProvider(email)).me.id).toBe(id);
  });

  it("refuses an answer meant for another browser, and a way back that leaves the portal", async () => {
    const email = newEmail();
    await invite(email);
    expect(await throughProvider(email, { dropState: true })).toEqual({ error: expect.any(String), me: null });
    for (const next of ["//other.example.test", "https://other.example.test", "/\\other.example.test"]) {
      expect((await postAuth(p.url, "/sign-in/oidc", { next, onError: "/" })).status).toBe(400);
    }
  });

  it("admits anyone where the operator says so, but mails them no way around the provider", async () => {
    configure({ ...provider.settings, ...mailbox.settings, AIRFIELD_OIDC_SIGN_UP: "open" });
    const { me } = await throughProvider(newEmail());
    await stranger.account.requestPasswordReset.mutate({ email: me.email });
    expect(await p.core.store.passwordLinks.countMailed(me.id)).toBe(0);
  });
});
