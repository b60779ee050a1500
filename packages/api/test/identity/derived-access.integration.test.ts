import { eventually, startWeb, type TestWeb } from "@airfield/testkit";
import { addPerson, tokenOfLink } from "@airfield/testkit/identity";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { newOrg, statusOf } from "./support.ts";

let p: TestWeb;
beforeAll(async () => {
  p = await startWeb();
});
afterAll(() => p?.close());

const url = "https://receiver.example.test/events";
const works = async ({ token }) => (await statusOf(p.clientFor(token).me.get.query())) === 200;
const names = ({ items }) => items.map(({ kind, name }) => `${kind} ${name}`);

/** An admin makes a key and a hook, that key a second key, and the second an invitation. */
async function busyAdmin() {
  const org = await newOrg(p);
  const admin = await addPerson(p, { org, role: "admin" });
  const first = await admin.api.apiKeys.create.mutate({ org, name: "first", role: "admin" });
  const second = await p.clientFor(first.token).apiKeys.create.mutate({ org, name: "second", role: "admin" });
  await p.clientFor(second.token).invitations.create.mutate({ org, email: "back@example.test", role: "admin" });
  const hook = await admin.api.hooks.create.mutate({ org, url });
  const left = async () => ({
    first: await works(first),
    second: await works(second),
    invitations: (await p.api.invitations.list.query({ org })).items.length,
    hooks: (await p.api.hooks.list.query({ org })).items.length,
  });
  return { org, admin, member: admin.id, first, second, hook, left };
}

const nothing = { first: false, second: false, invitations: 0, hooks: 0 };
const everything = { first: true, second: true, invitations: 1, hooks: 1 };

describe("what was made with someone's access", () => {
  it.each([
    ["removed", ({ org, member }) => p.api.members.remove.mutate({ org, member })],
    ["removed with their keys", ({ org, member }) => p.api.members.remove.mutate({ org, member, revokeKeys: true })],
    ["lowered to viewer", ({ org, member }) => p.api.members.setRole.mutate({ org, member, role: "viewer" })],
    ["lowered to member", ({ org, member }) => p.api.members.setRole.mutate({ org, member, role: "member" })],
    ["gone of their own will", ({ org, member, admin }) => admin.api.members.remove.mutate({ org, member })],
    ["without the token that they used", ({ admin }) => admin.api.tokens.revoke.mutate({ id: "test" })],
  ])("ends when they are %s, and nobody else's does", async (_, change) => {
    const scene = await busyAdmin();
    const other = await p.api.apiKeys.create.mutate({ org: scene.org, name: "other", role: "admin" });
    await change(scene);
    expect([await scene.left(), await works(other)]).toEqual([nothing, true]);
  });

  it("stays where the new role could still make it, and in their other organisations", async () => {
    const { org, admin, member, left } = await busyAdmin();
    await p.api.members.setRole.mutate({ org, member, role: "owner" });
    await admin.api.invitations.create.mutate({ org, email: "owner@example.test", role: "owner" });
    const preview = await p.api.members.preview.query({ org, member, role: "admin" });
    expect(names(preview)).toEqual(["invitation owner@example.test"]);
    await p.api.members.setRole.mutate({ org, member, role: "admin" });
    const elsewhere = await p.api.orgs.create.mutate({ name: `${org}-2` });
    await p.core.store.members.add(elsewhere.id, member, "admin");
    await p.api.members.remove.mutate({ org: elsewhere.name, member });
    expect(await left()).toEqual(everything);
  });

  it("is listed first, each after the key that made it, and is on record afterwards", async () => {
    const { org, member, first, left } = await busyAdmin();
    const preview = await p.api.members.preview.query({ org, member });
    expect(names(preview)).toEqual([
      "apiKey first",
      "apiKey second",
      "invitation back@example.test",
      "hook https://receiver.example.test",
    ]);
    expect([preview.mayTakeOver, preview.items[1].madeWith, await left()]).toEqual([true, first.id, everything]);
    await p.api.members.remove.mutate({ org, member });
    const { items } = await p.api.audit.list.query({ org, limit: 5 });
    expect(items.map(({ action }) => action).sort()).toEqual([
      "apikey.revoke",
      "apikey.revoke",
      "hook.delete",
      "invitation.revoke",
      "member.remove",
    ]);
  });

  it("stays with whoever takes it over, along with what it made, and then ends with them", async () => {
    const { org, member, second, hook, left } = await busyAdmin();
    const heir = await addPerson(p, { org, role: "admin" });
    await heir.api.members.remove.mutate({ org, member, takeOver: [second.id, hook.id] });
    expect(await left()).toEqual({ ...everything, first: false });
    expect((await p.api.apiKeys.list.query({ org })).items).toMatchObject([{ id: second.id, createdBy: heir.email }]);
    expect((await p.api.hooks.list.query({ org })).items).toMatchObject([{ createdBy: heir.email }]);
    expect((await p.api.audit.list.query({ org, action: "hook.take_over" })).items).toHaveLength(1);
    await p.api.members.remove.mutate({ org, member: heir.id });
    expect(await left()).toEqual(nothing);
  });

  it("is taken over through REST by ids with commas", async () => {
    const { org, member, first, hook, left } = await busyAdmin();
    const path = `/api/v1/orgs/${org}/members/${member}?takeOver=${first.id},${hook.id}`;
    const answer = await fetch(p.url + path, { method: "DELETE", headers: { authorization: `Bearer ${p.token}` } });
    expect([answer.status, await left()]).toEqual([200, everything]);
  });

  it("cannot be taken over by the one who loses it, by their key, or under a wrong id", async () => {
    const { org, admin, member, second, left } = await busyAdmin();
    for (const [api, id] of [
      [admin.api, "all"],
      [p.clientFor(second.token), "all"],
      [p.api, "k0000000000000000000"],
    ]) {
      await expect(api.members.remove.mutate({ org, member, takeOver: [id] })).rejects.toThrow(/^takeOver/);
    }
    expect((await admin.api.members.preview.query({ org, member })).mayTakeOver).toBe(false);
    expect([await left(), await statusOf(admin.api.orgs.get.query({ org }))]).toEqual([everything, 200]);
  });

  it("does not slip past a removal that has not yet committed", async () => {
    const { org, admin, member } = await busyAdmin();
    const { id } = await p.api.orgs.get.query({ org });
    let status: Promise<number> | undefined;
    await p.core.store.transaction(async (tx) => {
      await tx.organizations.lock(id);
      await tx.members.remove(id, member);
      status = statusOf(admin.api.hooks.create.mutate({ org, url }));
      const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      await eventually(async () => (await p.sql(waiting)).length > 0);
    });
    expect(await status).toBe(404);
  });
});

describe("a revoked key", () => {
  it("takes along what it made, also when it revokes itself", async () => {
    const { org, first, left } = await busyAdmin();
    await p.clientFor(first.token).apiKeys.revoke.mutate({ org, id: first.id });
    expect(await left()).toEqual({ ...nothing, hooks: 1 });
  });

  it.each([
    ["its successor", ({ second }) => second, []],
    ["itself", ({ first }) => first, ["all"]],
  ])("can be rotated by %s, and the successor still ends with the person", async (_, caller, takeOver) => {
    const scene = await busyAdmin();
    const { org, member, first, left } = scene;
    await p.clientFor(caller(scene).token).apiKeys.revoke.mutate({ org, id: first.id, takeOver });
    expect(await left()).toEqual({ ...everything, first: false });
    await p.api.members.remove.mutate({ org, member });
    expect(await left()).toEqual(nothing);
  });

  it("takes along an operator's tokens, platform-wide hooks and password links", async () => {
    const person = await addPerson(p);
    const laptop = await p.api.tokens.create.mutate({ name: "laptop" });
    const api = p.clientFor(laptop.token);
    const copy = await api.tokens.create.mutate({ name: "copy" });
    await p.clientFor(copy.token).admin.hooks.create.mutate({ url });
    const links = [api, p.api].map(({ admin }) => admin.users.passwordLink.mutate({ email: person.email }));
    const tokens = (await Promise.all(links)).map((link) => tokenOfLink(link.url));
    expect(names(await p.api.tokens.preview.query({ id: "laptop" }))).toEqual([
      "token copy",
      "hook https://receiver.example.test",
      `passwordLink ${person.email}`,
    ]);
    await p.api.tokens.revoke.mutate({ id: "laptop" });
    expect([await works(copy), (await p.api.admin.hooks.list.query({})).items]).toEqual([false, []]);
    const opened = tokens.map((token) => statusOf(p.api.account.previewPasswordLink.mutate({ token })));
    expect(await Promise.all(opened)).toEqual([404, 200]);
  });
});
