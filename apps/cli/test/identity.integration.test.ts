import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { startPlatform, type TestPlatform } from "@airfield/testkit";
import { addPerson, tokenOfLink } from "@airfield/testkit/identity";
import { afterAll, beforeAll, expect, it } from "vitest";
import { runCli, withJsonOutput } from "./run-cli.ts";

let platform: TestPlatform;
beforeAll(async () => {
  platform = await startPlatform({ worker: false });
});
afterAll(() => platform?.close());

const cli = (line: string) =>
  runCli(line.split(" "), { AIRFIELD_URL: platform.url, AIRFIELD_TOKEN: platform.token, AIRFIELD_HOME: platform.home });

const json = withJsonOutput(cli);

it("manages an organisation from its creation to its deletion", async () => {
  expect(await json("org create acme")).toMatchObject({ id: expect.any(String), name: "acme" });
  expect((await cli("org create acme")).code).toBe(2);
  expect((await cli("org list")).stdout).toMatch(/acme +owner/);

  const person = await addPerson(platform);
  const link = (await cli(`invitation create ${person.email} --role viewer --org acme`)).stdout.trim();
  await json("invitation create spare@example.test --org acme");
  await person.api.invitations.accept.mutate({ token: tokenOfLink(link) });
  expect((await json("invitation list --org acme")).items).toMatchObject([{ email: "spare@example.test" }]);
  await json("invitation revoke spare@example.test --org acme");
  await json(`member set-role ${person.email} admin --org acme`);
  expect((await json("member list --org acme")).items).toMatchObject([{ role: "owner" }, { role: "admin" }]);
  const [kept, lost] = await Promise.all(
    ["kept", "lost"].map((name) => person.api.apiKeys.create.mutate({ org: "acme", name, role: "viewer" })),
  );
  const remove = `member remove ${person.email} --take-over ${kept.id} --org acme`;
  const list = new RegExp(`key kept .* ${kept.id} +acme +stays\\n.*key lost .* ${lost.id} +acme +ends`);
  expect((await cli(`${remove} --dry-run`)).stdout).toMatch(list);
  expect(await cli(remove)).toMatchObject({ code: 0, stderr: expect.stringMatching(list) });
  expect((await json("apikey list --org acme")).items).toMatchObject([{ name: "kept" }]);

  const { items } = await json("audit list --action member --since 1h --org acme");
  expect(items.map(({ action }) => action)).toEqual(["member.remove", "member.set_role"]);
  expect((await cli("audit export --action member --org acme")).stdout.split("\r\n")).toHaveLength(4);
  await json("org delete acme --yes");
  expect((await json("admin audit list --target acme")).items[0].action).toBe("organization.delete");
});

it("prints a new key's token alone on stdout, and needs its role", async () => {
  expect(await cli("apikey create ci")).toMatchObject({ code: 2, stderr: expect.stringContaining("--role") });
  const api = platform.clientFor((await cli("apikey create ci --role viewer --expires-in never")).stdout.trim());
  expect(await api.me.get.query()).toMatchObject({ name: "ci", credential: { expiresAt: null } });
  expect((await json("apikey list")).items).toMatchObject([{ name: "ci", role: "viewer" }]);
  await json("apikey revoke ci");
  await expect(api.me.get.query()).rejects.toThrow("valid token");
});

it("saves a checked token privately at login, and revokes it at logout", async () => {
  const { token } = await json("apikey create laptop --personal");
  const saved = join(platform.home, "laptop", "cli.json");
  const onLaptop = (line: string, stdin?: string) =>
    runCli(line.split(" "), { AIRFIELD_HOME: join(platform.home, "laptop") }, stdin);
  expect([(await onLaptop(`login --url ${platform.url}`, "wrong")).code, existsSync(saved)]).toEqual([2, false]);
  expect(await onLaptop(`login --url ${platform.url}/`, `${token}\n`)).toMatchObject({ code: 0 });
  expect(statSync(saved).mode & 0o777).toBe(0o600);
  expect((await onLaptop("whoami")).stdout).toContain("default (owner)");
  const key = await platform.clientFor(token).apiKeys.create.mutate({ org: "default", name: "made", role: "viewer" });
  expect([(await onLaptop("logout")).code, existsSync(saved)]).toEqual([0, false]);
  await expect(platform.clientFor(token).me.get.query()).rejects.toThrow("valid token");
  expect((await platform.clientFor(key.token).me.get.query()).name).toBe("made");
});

it("gives an operator a fresh link to their own password", async () => {
  const { url } = await json("admin user password-link");
  const { email } = await platform.api.account.previewPasswordLink.mutate({ token: tokenOfLink(url) });
  expect((await json("admin user list")).items).toContainEqual(expect.objectContaining({ email, operator: true }));
});
