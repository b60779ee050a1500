import { eventually, startWeb } from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it } from "vitest";

const org = "default";
const clusters = "/orgs/default/clusters";
let platform;

async function call(method, path, body, headers = {}) {
  const response = await fetch(`${platform.url}/api/v1${path}`, {
    method,
    headers: { authorization: `Bearer ${platform.token}`, "content-type": "application/json", ...headers },
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });
  return { status: response.status, body: await response.json() };
}

const manifest = (name, spec = {}) =>
  JSON.stringify({ apiVersion: "airfield/v1", kind: "Cluster", metadata: { name }, spec });

beforeAll(async () => {
  platform = await startWeb();
});
afterAll(() => platform?.close());

describe("REST", () => {
  it("creates, reads, changes and deletes a cluster, with the spec canonical and defaulted", async () => {
    const created = await call("POST", clusters, {
      name: "shop",
      spec: { version: "v1.34", endpoint: { hostname: "Shop.Example.Test:443" } },
    });
    expect(created.body).toMatchObject({
      generation: 1,
      spec: { version: "1.34.3", replicas: 1, endpoint: { hostname: "shop.example.test", port: 443 } },
      status: { phase: "Provisioning", observedGeneration: 0 },
    });
    const changed = await call("PATCH", `${clusters}/shop`, {
      spec: { timeZone: "Europe/Berlin" },
      expectedGeneration: 1,
    });
    expect(changed.body).toMatchObject({ generation: 2, spec: { timeZone: "Europe/Berlin", endpoint: { port: 443 } } });
    expect((await call("PATCH", `${clusters}/shop`, { spec: { replicas: 2 }, expectedGeneration: 1 })).status).toBe(
      409,
    );
    expect((await call("PATCH", `${clusters}/shop`, { spec: changed.body.spec })).body.generation).toBe(2);
    expect((await call("DELETE", `${clusters}/shop`)).body.status.phase).toBe("Deleting");
    expect((await call("PATCH", `${clusters}/shop`, { spec: { replicas: 2 } })).status).toBe(409);
  });

  it.each([
    ["a bad name", { name: "Not_A_Label" }, 400, /^name: /],
    ["an unknown field", { name: "x", spec: { replica: 2 } }, 400, /spec\.replica: .*replicas/],
    ["a misspelt top-level field", { name: "x", label: {} }, 400, /^label: .*Did you mean "labels"/],
    ["a wrong type", { name: "x", dryRun: "false" }, 400, /^dryRun: /],
    [
      "a flag that touches etcd",
      { name: "x", spec: { extraArgs: { apiServer: ["--etcd-prefix=/other"] } } },
      400,
      /etcd-prefix/,
    ],
    ["a NUL character", { name: "x", idempotencyKey: "a\0b" }, 400, /^idempotencyKey: .*NUL/],
    ["another organisation in the body", { name: "x", org: "other" }, 400, /^org: .*twice/],
    ["broken JSON", "{", 400, /not valid JSON/],
    ["a list", "[]", 400, /JSON object/],
    ["a huge body", { name: "x".repeat(3_000_000) }, 413, /2 MiB/],
  ])("refuses %s, and creates nothing", async (_, body, status, message) => {
    expect(await call("POST", clusters, body)).toMatchObject({
      status,
      body: { message: expect.stringMatching(message) },
    });
    expect((await call("GET", `${clusters}/x`)).status).toBe(404);
  });

  it("answers 401 without a valid token, 404 off the routes and 405 to another method", async () => {
    expect((await call("GET", clusters, undefined, { authorization: "Bearer wrong" })).status).toBe(401);
    expect((await fetch(`${platform.url}/api/v1${clusters}`)).status).toBe(401);
    expect((await call("GET", "/nowhere")).status).toBe(404);
    expect((await call("PUT", clusters, {})).status).toBe(405);
  });

  it("pages through every cluster once, and searches for text, not patterns", async () => {
    const names = ["page-a", "page-b", "page-c", "page-d", "page-e"];
    for (const name of names) await call("POST", clusters, { name });
    const seen = [];
    for (let cursor = ""; cursor !== null; ) {
      const { body } = await call("GET", `${clusters}?search=page&limit=2&cursor=${cursor}`);
      seen.push(body.items.map(({ name }) => name));
      cursor = body.nextCursor;
    }
    expect(seen).toEqual([names.slice(0, 2), names.slice(2, 4), names.slice(4)]);
    expect((await call("GET", `${clusters}?search=%25`)).body.items).toEqual([]);
    for (const query of ["cursor=!", "limit=many", "limt=2"])
      expect((await call("GET", `${clusters}?${query}`)).status).toBe(400);
  });

  it("makes one cluster of fifty creates with one idempotency key, and refuses the key for another request", async () => {
    const key = { "idempotency-key": "once" };
    const answers = await Promise.all(Array.from({ length: 50 }, () => call("POST", clusters, { name: "once" }, key)));
    expect(new Set(answers.map(({ status, body }) => `${status} ${body.id}`))).toEqual(
      new Set([`200 ${answers[0].body.id}`]),
    );
    expect((await call("POST", clusters, { name: "twice" }, key)).status).toBe(409);
    expect((await call("POST", clusters, { name: "once" })).status).toBe(409);
  });

  it("describes its routes in the OpenAPI document", async () => {
    const { paths } = await (await fetch(`${platform.url}/api/v1/openapi.json`)).json();
    expect(Object.keys(paths["/orgs/{org}/clusters/{name}"]).sort()).toEqual(["delete", "get", "patch"]);
  });
});

describe("changes", () => {
  it("says that a field is immutable", async () => {
    await call("POST", clusters, { name: "fixed" });
    const { status, body } = await call("PATCH", `${clusters}/fixed`, {
      spec: { network: { clusterDomain: "other.local" } },
    });
    expect({ status, field: body.issues[0].field }).toEqual({ status: 400, field: "spec.network.clusterDomain" });
  });

  it("keeps a hostname with one cluster, also during its grace period, and tells another organisation nothing more", async () => {
    const named = (hostname) => ({ spec: { endpoint: { hostname } } });
    await call("POST", clusters, { name: "holder", ...named("held.example.test") });
    await platform.api.orgs.create.mutate({ name: "rival" });
    const taken = await call("POST", "/orgs/rival/clusters", { name: "thief", ...named("HELD.example.test.") });
    expect(taken).toMatchObject({ status: 409, body: { message: expect.not.stringContaining("holder") } });

    await call("PATCH", `${clusters}/holder`, named("moved.example.test"));
    expect((await call("POST", clusters, { name: "heir", ...named("held.example.test") })).body.message).toContain(
      "grace period",
    );
    expect(
      (await call("PATCH", `${clusters}/holder`, named("held.example.test"))).body.status.formerHostnames,
    ).toMatchObject([{ hostname: "moved.example.test" }]);
  });

  it("applies all of a manifest or none, leaves no trace of a dry run, and changes nothing the second time", async () => {
    const apply = (text, dryRun) => platform.api.clusters.applyManifest.mutate({ org, manifest: text, dryRun });
    const events = async () => (await platform.api.events.list.query({ org, limit: 500 })).items.length;
    const before = await events();
    const clash = manifest("second", { endpoint: { hostname: "held.example.test" } });
    await expect(apply(`${manifest("first")}\n---\n${clash}`)).rejects.toThrow(
      /^Cluster second: spec.endpoint.hostname/,
    );
    expect((await apply(manifest("first"), true)).plans[0].action).toBe("create");
    expect(await events()).toBe(before);

    expect((await apply(manifest("first"))).plans[0].action).toBe("create");
    expect((await apply(manifest("first"))).plans[0].action).toBe("unchanged");
    expect(await events()).toBe(before + 1);
  });
});

describe("live streams", () => {
  it("resume after the last event seen, then push what follows", async () => {
    const [last] = (await platform.api.events.list.query({ org, order: "desc", limit: 1 })).items;
    const feed = platform.core.changes.subscribe(() => true, new AbortController().signal);
    await feed.next();
    const missed = await call("POST", clusters, { name: "missed" });
    expect(missed.status).toBeLessThan(300);
    // Its notice can come after the answer, and the stream would then push it.
    for await (const changes of feed) {
      if (changes.some(({ kind, id }) => kind === "resync" || id === missed.body.id)) break;
    }
    const updates = [];
    const stream = platform.api.live.organization.subscribe(
      { org, lastEventId: String(last.sequence) },
      { onData: ({ data }) => updates.push(data) },
    );
    const created = () => updates.flatMap(({ event }) => event?.data.clusterName ?? []);
    await eventually(() => created().length === 1);
    await call("POST", "/orgs/rival/clusters", { name: "foreign" });
    await call("POST", clusters, { name: "pushed" });
    await eventually(() => created().length === 2);
    stream.unsubscribe();
    expect(updates[0]).toEqual({ type: "resync" });
    expect(created()).toEqual(["missed", "pushed"]);
    expect(updates.flatMap(({ cluster }) => cluster?.name ?? [])).toEqual(["pushed"]);
  });
});
