import { bootstrapOperator } from "@airfield/core";
import { eventually, startWeb, type TestWeb } from "@airfield/testkit";
import { addPerson, signIn, tokenOfLink } from "@airfield/testkit/identity";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { actionsOn, getMe, newOrg, statusOf } from "./support.ts";

let p: TestWeb;
beforeAll(async () => {
  p = await startWeb();
});
afterAll(() => p?.close());

describe("the first operator", () => {
  let p: TestWeb;
  beforeEach(async () => {
    p = await startWeb();
  });
  afterEach(() => p.close());

  it("is made once, with the organisation default, also by racing starts", async () => {
    await p.sql(`TRUNCATE "User", "Organization" CASCADE`);
    const starts = await Promise.all([1, 2, 3].map(() => bootstrapOperator(p.core, { needToken: true })));
    p.token = starts[0].token;
    p.api = p.clientFor(p.token);
    expect(await p.api.me.get.query()).toMatchObject({
      operator: true,
      signInMethods: [],
      organizations: [{ name: "default", role: "owner" }],
    });
    expect(await p.sql(`SELECT id FROM "User"`)).toHaveLength(1);
  });

  it("gets a fresh one-time link until a password is set, and keeps the CLI's token", async () => {
    const first = await bootstrapOperator(p.core, { needToken: false });
    const second = await bootstrapOperator(p.core, { needToken: false });
    expect(first.token).toBeNull();
    expect(second.setupUrl).not.toBe(first.setupUrl);
    const set = (link) =>
      p
        .clientFor(undefined)
        .account.setPassword.mutate({ token: tokenOfLink(link), password: "a long enough password" });
    expect((await Promise.all([set(second.setupUrl), set(second.setupUrl)].map(statusOf))).sort()).toEqual([200, 404]);
    expect(await statusOf(set(first.setupUrl))).toBe(404);
    expect((await getMe(p, await signIn(p.url, first.operatorEmail, "a long enough password"))).status).toBe(200);
    expect((await bootstrapOperator(p.core, { needToken: false })).setupUrl).toBeNull();
    expect((await p.api.me.get.query()).signInMethods).toEqual(["password"]);
  });

  it("follows a changed address, but never takes over another's account", async () => {
    const start = (email) =>
      bootstrapOperator(
        { ...p.core, settings: { ...p.core.settings, AIRFIELD_OPERATOR_EMAIL: email } },
        { needToken: false },
      );
    await expect(start((await addPerson(p)).email)).rejects.toThrow("belongs to another account");
    await start("operator@example.test");
    expect((await p.api.me.get.query()).email).toBe("operator@example.test");
  });
});

describe("organisations", () => {
  it("look the same to an outsider, an operator included, as one that does not exist", async () => {
    const org = await newOrg(p);
    await addPerson(p, { org, role: "owner" });
    await p.api.members.remove.mutate({ org, member: (await p.api.me.get.query()).id });
    const refusal = (name) =>
      p.api.orgs.get.query({ org: name }).catch((error) => [error.data.httpStatus, error.message.replace(name, "")]);
    expect(await refusal(org)).toEqual(await refusal("missing"));
    expect((await refusal(org))[0]).toBe(404);
  });

  it("refuse a taken or malformed name, and creation by others than operators", async () => {
    expect(await statusOf(p.api.orgs.create.mutate({ name: "default" }))).toBe(409);
    await expect(p.api.orgs.create.mutate({ name: "My Team" })).rejects.toThrow(/^name: Use 1 to 40/);
    expect(await statusOf((await addPerson(p)).api.orgs.create.mutate({ name: "mine" }))).toBe(403);
  });

  it("go at once when empty, with their keys, and leave their audit trail", async () => {
    const org = await newOrg(p);
    const key = await p.api.apiKeys.create.mutate({ org, name: "ci", role: "admin" });
    expect(await statusOf(p.clientFor(key.token).orgs.delete.mutate({ org }))).toBe(403);
    await p.api.orgs.delete.mutate({ org });
    expect(await statusOf(p.api.orgs.get.query({ org }))).toBe(404);
    expect(await statusOf(p.clientFor(key.token).me.get.query())).toBe(401);
    expect(await actionsOn(p, org)).toEqual(["organization.create", "organization.delete"]);
  });
});

describe("roles", () => {
  it("cannot be given, or taken, above one's own", async () => {
    const org = await newOrg(p);
    const [admin, owner, viewer] = await Promise.all(
      ["admin", "owner", "viewer"].map((role) => addPerson(p, { org, role })),
    );
    const { members, invitations } = admin.api;
    await p.api.invitations.create.mutate({ org, email: "heir@example.test", role: "owner" });
    for (const attempt of [
      () => members.setRole.mutate({ org, member: admin.id, role: "owner" }),
      () => members.setRole.mutate({ org, member: owner.id, role: "viewer" }),
      () => members.remove.mutate({ org, member: owner.email }),
      () => invitations.create.mutate({ org, email: "friend@example.test", role: "owner" }),
      () => invitations.create.mutate({ org, email: "heir@example.test", role: "viewer" }),
      () => invitations.revoke.mutate({ org, id: "heir@example.test" }),
      () => viewer.api.members.setRole.mutate({ org, member: viewer.id, role: "member" }),
      () => viewer.api.members.remove.mutate({ org, member: admin.id }),
    ]) {
      expect(await statusOf(attempt()), String(attempt)).toBe(403);
    }
    expect((await members.setRole.mutate({ org, member: viewer.email.toUpperCase(), role: "member" })).role).toBe(
      "member",
    );
    await viewer.api.members.remove.mutate({ org, member: viewer.email });
    expect(await actionsOn(p, viewer.id)).toEqual(["member.set_role", "member.leave"]);
  });

  it("keep one owner when all of them leave or step down at once", async () => {
    const org = await newOrg(p);
    const owners = await Promise.all(Array.from({ length: 8 }, () => addPerson(p, { org, role: "owner" })));
    owners.push({ api: p.api, id: (await p.api.me.get.query()).id });
    const statuses = await Promise.all(
      owners.map(({ api, id }, index) =>
        statusOf(
          index % 2
            ? api.members.remove.mutate({ org, member: id })
            : api.members.setRole.mutate({ org, member: id, role: "viewer" }),
        ),
      ),
    );
    expect(statuses.sort()).toEqual([...Array(8).fill(200), 409]);
  });

  it("let only one of two admins who remove each other succeed", async () => {
    const org = await newOrg(p);
    const [a, b] = await Promise.all([1, 2].map(() => addPerson(p, { org, role: "admin" })));
    const removals = [
      a.api.members.remove.mutate({ org, member: b.id }),
      b.api.members.remove.mutate({ org, member: a.id }),
    ];
    expect((await Promise.all(removals.map(statusOf))).sort()).toEqual([200, 404]);
  });
});

describe("API keys", () => {
  it("act with their role in their own organisation, and are stored only as a hash", async () => {
    const org = await newOrg(p);
    const { token, ...key } = await p.api.apiKeys.create.mutate({ org, name: "ci", role: "viewer" });
    const api = p.clientFor(token);
    expect(await api.me.get.query()).toMatchObject({
      kind: "apiKey",
      operator: false,
      organizations: [{ name: org, role: "viewer" }],
    });
    expect(await statusOf(api.clusters.create.mutate({ org, name: "shop" }))).toBe(403);
    expect(await statusOf(api.orgs.get.query({ org: "default" }))).toBe(404);
    expect(await statusOf(api.tokens.create.mutate({ name: "mine" }))).toBe(403);
    expect(Date.parse(key.expiresAt) - Date.parse(key.createdAt)).toBeCloseTo(90 * 86_400_000, -5);
    const stored = [
      await p.sql(`SELECT * FROM "ApiKey"`),
      await p.sql(`SELECT * FROM "AuditEntry"`),
      await p.api.apiKeys.list.query({ org }),
    ];
    expect(JSON.stringify(stored)).not.toContain(token.slice(8));
  });

  it("serve far more than ten requests without writing for each", async () => {
    const { token, id } = await p.api.apiKeys.create.mutate({ org: "default", name: "busy", role: "viewer" });
    const row = async () => (await p.sql(`SELECT xmin::text, "lastUsedAt" FROM "ApiKey" WHERE id = $1`, [id]))[0];
    await p.clientFor(token).me.get.query();
    await eventually(async () => (await row()).lastUsedAt !== null);
    const before = await row();
    await Promise.all(Array.from({ length: 50 }, () => p.clientFor(token).orgs.get.query({ org: "default" })));
    expect(await row()).toEqual(before);
  });

  it("expire, and cannot make a key that outlives them", async () => {
    const parent = await p.api.apiKeys.create.mutate({
      org: "default",
      name: "parent",
      role: "admin",
      expiresIn: "1h",
    });
    const child = await p
      .clientFor(parent.token)
      .apiKeys.create.mutate({ org: "default", name: "child", role: "admin", expiresIn: "never" });
    expect(child.expiresAt).toBe(parent.expiresAt);
    const brief = await p.api.tokens.create.mutate({ name: "brief", expiresIn: "1s" });
    await eventually(async () => (await statusOf(p.clientFor(brief.token).me.get.query())) === 401);
    await expect(p.api.tokens.create.mutate({ name: "odd", expiresIn: "soon" })).rejects.toThrow(/^expiresIn: /);
  });

  it("may share a name, are paged without loss, and are revoked by name only while it is clear", async () => {
    const org = await newOrg(p);
    const keys = [];
    for (const name of ["ci", "ci", "backup"])
      keys.push(await p.api.apiKeys.create.mutate({ org, name, role: "member" }));
    const first = await p.api.apiKeys.list.query({ org, limit: 2 });
    const rest = await p.api.apiKeys.list.query({ org, limit: 2, cursor: first.nextCursor });
    expect([...first.items, ...rest.items].map(({ id }) => id).sort()).toEqual(keys.map(({ id }) => id).sort());
    expect(await statusOf(p.api.apiKeys.revoke.mutate({ org, id: "ci" }))).toBe(409);
    expect(await statusOf(p.api.apiKeys.revoke.mutate({ org: "default", id: keys[0].id }))).toBe(404);
    await p.api.apiKeys.revoke.mutate({ org, id: keys[0].id });
    expect((await p.api.apiKeys.revoke.mutate({ org, id: "ci" })).id).toBe(keys[1].id);
  });

  it("outlast their creator's removal only where it asks for that", async () => {
    const org = await newOrg(p);
    for (const [revokeKeys, status] of [
      [false, 200],
      [true, 401],
      [undefined, 401],
    ]) {
      const admin = await addPerson(p, { org, role: "admin" });
      const { token } = await admin.api.apiKeys.create.mutate({ org, name: "ci", role: "member" });
      await p.api.members.remove.mutate({ org, member: admin.id, revokeKeys });
      expect(await statusOf(p.clientFor(token).me.get.query())).toBe(status);
    }
  });
});

describe("the audit log", () => {
  it("says who did what, when and from where, filtered and paged within one organisation", async () => {
    const org = await newOrg(p);
    const admin = await addPerson(p, { org, role: "admin" });
    for (const name of ["a_b", "axb"]) await admin.api.apiKeys.create.mutate({ org, name, role: "viewer" });
    const list = async (filter) =>
      (await p.api.audit.list.query({ org, ...filter })).items.map(({ target }) => target.name);
    const page = await p.api.audit.list.query({ org, limit: 1 });
    expect(page.items).toMatchObject([
      {
        action: "apikey.create",
        actor: { id: admin.id, name: admin.email },
        ip: "127.0.0.1",
        details: { role: "viewer" },
      },
    ]);
    expect(await list({ cursor: page.nextCursor })).toEqual(["a_b", org]);
    expect(await list({ action: "apikey" })).toEqual(["axb", "a_b"]);
    expect(await list({ action: "api" })).toEqual([]);
    expect(await list({ actor: "ADMIN-", target: "a_b" })).toEqual(["a_b"]);
    expect(await list({ since: page.items[0].time })).toEqual(["axb"]);
    expect(await list({ until: "2020-01-01" })).toEqual([]);
    await expect(list({ cursor: "x" })).rejects.toThrow(/^cursor: /);
    await expect(list({ since: "yesterday" })).rejects.toThrow(/^since: Use a UTC day/);
  });

  it("shows each of a person's organisations that the operator issued a password link, and that it was used", async () => {
    const [org, other, unrelated] = [await newOrg(p), await newOrg(p), await newOrg(p)];
    const owner = await addPerson(p, { org, role: "owner" });
    await p.core.store.members.add((await p.api.orgs.get.query({ org: other })).id, owner.id, "viewer");
    const { url } = await p.api.admin.users.passwordLink.mutate({ email: owner.email });
    await p.api.account.setPassword.mutate({ token: tokenOfLink(url), password: "a password of the operator's" });
    const seen = async (org) =>
      (await p.api.audit.list.query({ org, target: owner.id })).items.map(({ action, actor }) => [action, actor.name]);
    const entries = [
      ["user.set_password", owner.email],
      ["user.issue_password_link", (await p.api.me.get.query()).email],
    ];
    expect([await seen(org), await seen(other), await seen(unrelated)]).toEqual([entries, entries, []]);
  });

  it("names each entry's organisation to the operator, also once it is deleted", async () => {
    const org = await newOrg(p);
    const { id } = await p.api.orgs.delete.mutate({ org });
    expect(await p.core.store.organizations.find(id)).toBeUndefined();
    const { items } = await p.api.admin.audit.list.query({ organizationId: id });
    expect(items.map(({ organization }) => organization)).toEqual([org, org]);
    expect((await p.api.admin.audit.export.query({ organizationId: id })).csv).toMatch(/,"organization"\r\n/);
  });

  it("exports every entry once, in parts, with no formula left live", async () => {
    const org = await newOrg(p);
    const { id } = await p.api.orgs.get.query({ org });
    await fetch(`${p.url}/api/v1/orgs/${org}/api-keys`, {
      method: "POST",
      headers: { authorization: `Bearer ${p.token}`, "user-agent": "=1+1" },
      body: JSON.stringify({ name: "ci", role: "viewer" }),
    });
    await p.sql(
      `INSERT INTO "AuditEntry" ("organizationId", "actorKind", "actorId", "actorName", action, "targetKind", "targetId", "targetName", details)
       SELECT $1, 'system', 'system', 'Airfield', 'test.fill', 'row', n, n, '{}' FROM generate_series(1, 5000) n`,
      [id],
    );
    const first = await p.api.audit.export.query({ org });
    const last = await p.api.audit.export.query({ org, cursor: first.nextCursor });
    const lines = (first.csv + last.csv).trimEnd().split("\r\n");
    expect([new Set(lines).size, lines.length, last.nextCursor]).toEqual([5003, 5003, null]);
    expect(lines[0]).toMatch(/^"id","time",/);
    expect(last.csv).toContain(`"'=1+1"`);
  });
});
