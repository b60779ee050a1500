import { createAirfieldClient } from "@airfield/client";
import { roleCovers, roles } from "@airfield/domain";
import { startWeb } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { afterAll, beforeAll, expect, it } from "vitest";
import { appRouter } from "../src/index.ts";
import { permissionTable } from "./permission-table.ts";

const procedures = appRouter._def.procedures;
const callers = [];
let platform;

beforeAll(async () => {
  platform = await startWeb({ settings: { AIRFIELD_SIGN_IN_RATE_LIMIT: "1000" } });
  platform.core.jobs.answer("test", 1, {
    nextMasterKey: async () => ({ label: "2-00000000", sealingKey: "" }),
    readLogs: async () => ({ lines: [] }),
    renderRegionRbac: async () => ({ objects: [] }),
  });
  // The operator makes both organisations and leaves the first, to show that operators get no way in.
  for (const name of ["tenant", "rival"]) await platform.api.orgs.create.mutate({ name });
  // Protection keeps the cluster and the organisation in place for every caller.
  await platform.api.clusters.create.mutate({ org: "tenant", name: "theirs", spec: { deletion: { protected: true } } });
  const add = (label, token, traits = {}) => callers.push({ label, token, ...traits });
  for (const role of roles)
    add(role, (await addPerson(platform, { org: "tenant", role })).token, { role, person: true });
  const owner = platform.clientFor(callers.at(-1).token);
  for (const role of ["viewer", "member", "admin"]) {
    add(`${role} key`, (await owner.apiKeys.create.mutate({ org: "tenant", name: role, role })).token, { role });
  }
  add("another organisation's owner", (await addPerson(platform, { org: "rival", role: "owner" })).token, {
    person: true,
  });
  add(
    "another organisation's key",
    (await platform.api.apiKeys.create.mutate({ org: "rival", name: "k", role: "admin" })).token,
  );
  await platform.api.members.remove.mutate({ org: "tenant", member: (await platform.api.me.get.query()).id });
  add("operator", platform.token, { person: true, operator: true });
  add("anonymous", undefined);
});
afterAll(() => platform?.close());

function expected(needs, { token, role, person, operator }) {
  if (needs === "anyone") return "allowed";
  if (token === undefined) return 401;
  if (needs === "signed in") return "allowed";
  if (needs === "person") return person ? "allowed" : 403;
  if (needs === "operator") return operator ? "allowed" : 403;
  if (role === undefined) return 404;
  return roleCovers(role, needs) ? "allowed" : 403;
}

/** A refusal of what was asked for, such as a conflict or a missing invitation, still shows that the caller got in. */
function verdict(status, message) {
  if (status === 404) return /^There is no (organisation|cluster) "(tenant|theirs)"/.test(message) ? 404 : "allowed";
  return [200, 400, 409].includes(status) ? "allowed" : status;
}

async function overTrpc(path, token, input) {
  const target = path
    .split(".")
    .reduce((parent, key) => parent[key], createAirfieldClient({ url: platform.url, token }));
  const { type, inputs } = procedures[path]._def;
  const given = inputs.length > 0 ? input : undefined;
  try {
    if (type !== "subscription") await target[type === "query" ? "query" : "mutate"](given);
    else {
      const first = Promise.withResolvers();
      const stream = target.subscribe(given, { onData: first.resolve, onError: first.reject });
      await first.promise.finally(() => stream.unsubscribe());
    }
    return "allowed";
  } catch (error) {
    return verdict(error.data?.httpStatus, error.message);
  }
}

async function overRest({ method, path }, token, input) {
  const url = new URL(
    `${platform.url}/api/v1${path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(input[name]))}`,
  );
  if (method === "GET") url.search = new URLSearchParams(input);
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const response = await fetch(url, { method, headers, body: method === "GET" ? undefined : JSON.stringify(input) });
  return verdict(response.status, (await response.json()).message);
}

it("has a row for every procedure, and no other", () => {
  expect(Object.keys(permissionTable).sort()).toEqual(Object.keys(procedures).sort());
});

it.each(Object.entries(permissionTable))(
  "%s is open to exactly those it should be",
  async (path, [needs, fields = {}]) => {
    const input = roles.includes(needs) ? { org: "tenant", ...fields } : fields;
    const { inputs, meta } = procedures[path]._def;
    expect(inputs[0]?.safeParse(input).error).toBeUndefined();
    const wanted = Object.fromEntries(callers.map((caller) => [caller.label, expected(needs, caller)]));
    const tryAll = async (call) =>
      Object.fromEntries(await Promise.all(callers.map(async ({ label, token }) => [label, await call(token)])));

    expect(await tryAll((token) => overTrpc(path, token, input))).toEqual(wanted);
    if (meta?.openapi) expect(await tryAll((token) => overRest(meta.openapi, token, input))).toEqual(wanted);
  },
);

it("gives a viewer no admin credential", async () => {
  const { token } = callers.find(({ label }) => label === "viewer");
  for (const path of ["clusters.kubeconfig", "clusters.credential"]) {
    expect(await overTrpc(path, token, { org: "tenant", name: "theirs", role: "admin" })).toBe(403);
  }
});

it("shows another organisation nothing of a cluster under its own name either", async () => {
  const rival = platform.clientFor(callers.find(({ label }) => label === "another organisation's owner").token);
  const [{ id }] = await platform.sql(`SELECT id FROM "Cluster" WHERE name = 'theirs'`);
  await expect(rival.clusters.get.query({ org: "rival", name: "theirs" })).rejects.toThrow("There is no cluster");
  expect((await rival.events.list.query({ org: "rival", clusterId: id })).items).toEqual([]);
});
