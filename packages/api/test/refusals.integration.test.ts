import { startWeb } from "@airfield/testkit";
import {
  junk,
  malformedBodies,
  malformedManifests,
  overTrpc,
  procedures,
  unknownKeys,
} from "@airfield/testkit/malformed";
import { send } from "@airfield/testkit/send";
import { afterAll, beforeAll, expect, it } from "vitest";
import { handleStripeRequest } from "../src/index.ts";

const org = "default";
const longest = 64 * 1024;
let platform;
let stranger;

const cluster = { apiVersion: "airfield/v1", kind: "Cluster", metadata: { name: "x" } };
const post = (path, body, caller = platform) =>
  send(caller, { method: "POST", path: `/api/${path}`, body: JSON.stringify(body) });

function expectShort({ status, text }, cause) {
  expect(text.length).toBeLessThan(20_000);
  expect(text).toMatch(cause);
  expect(status).toBe(400);
}

function expectRefused({ status, text }, what) {
  expect([400, 401, 404, 405, 413], `${what}: ${text.slice(0, 200)}`).toContain(status);
  expect(Buffer.byteLength(text), what).toBeLessThan(longest);
}

beforeAll(async () => {
  platform = await startWeb({ settings: { AIRFIELD_STRIPE_WEBHOOK_SECRET: "whsec_test" } });
  stranger = { url: platform.url };
});
afterAll(() => platform?.close());

it.each([
  [3000, /_0: There is no such field.*More errors follow/],
  [200_000, /more than 4000 keys/],
])("refuses %i unknown keys in a few lines, without a token", async (count, cause) => {
  expectShort(await post("trpc/account.previewPasswordLink", unknownKeys(count), stranger), cause);
});

it("holds a whole batch to the limit of one call", async () => {
  const path = `trpc/${Array(10).fill("account.previewPasswordLink")}?batch=1`;
  expectShort(await post(path, { ...Array(10).fill(unknownKeys(3000)) }, stranger), /more than 4000 keys/);
});

it.each([
  ["keys in the spec", { spec: unknownKeys(3000) }, /spec\._0: There is no such field/],
  ["labels", { labels: unknownKeys(3000) }, /labels\._0: A label's key/],
  ["a body full of labels", { labels: unknownKeys(200_000) }, /more than 4000 keys/],
  ["a long key", { ["k".repeat(1_000_000)]: "\0" }, /k…k+: The text holds a NUL/],
  ["the label __proto__", { labels: { ["__proto__"]: "a" } }, /labels: \\"__proto__\\" cannot be a key/],
  ["the gate __proto__", { spec: { featureGates: { ["__proto__"]: true } } }, /featureGates: \\"__proto__/],
])("refuses %s in a few lines, over tRPC and REST", async (_, fields, cause) => {
  for (const path of ["trpc/clusters.create", `v1/orgs/${org}/clusters`]) {
    expectShort(await post(path, { org, name: "x", ...fields }), cause);
  }
});

it.each([
  [4000, /spec\._0: There is no such field.*More errors follow/],
  [40_000, /over 5000 entries/],
])("refuses a manifest with %i unknown keys in a few lines", async (count, cause) => {
  const manifest = JSON.stringify({ ...cluster, spec: unknownKeys(count) });
  expectShort(await post(`v1/orgs/${org}/manifests`, { manifest }), cause);
});

it("names a list's entry as it was written, although the spec stores it sorted", async () => {
  const fieldsOf = async (...request) => JSON.parse((await post(...request)).text).issues.map(({ field }) => field);
  const spec = {
    extraArgs: { apiServer: ["--v", "2", "--service-account-issuer=https://id.example.test", "--event-ttl=2h"] },
    admissionPlugins: { enable: ["Unheard", "AlwaysPullImages"] },
  };
  const fields = ["spec.admissionPlugins.enable[0]", "spec.extraArgs.apiServer[2]"];
  expect(await fieldsOf(`v1/orgs/${org}/clusters`, { name: "flags", spec })).toEqual(fields);
  await platform.api.clusters.create.mutate({ org, name: "flags" });
  const refusal = await platform.api.clusters.update.mutate({ org, name: "flags", spec }).catch((error) => error);
  expect(refusal.data.issues.map(({ field }) => field)).toEqual(fields);

  const manifest = `apiVersion: kamaji.clastix.io/v1alpha1
kind: TenantControlPlane
metadata: { name: flags }
spec:
  controlPlane:
    deployment:
      extraArgs:
        apiServer:
          - --feature-gates=Unheard=true
          - --service-account-issuer=https://id.example.test
          - --event-ttl=2h`;
  const { message } = JSON.parse((await post(`v1/orgs/${org}/manifests`, { manifest })).text);
  expect(message).toMatch(
    /deployment.extraArgs.apiServer\[0\]: Unheard .*line 9.*\n.*apiServer\[1\]: --service.*line 10/,
  );
});

it("refuses a first service range in the family that the region does not serve", async () => {
  const [podCidrs, serviceCidrs] = [
    ["10.1.0.0/16", "fd00:1::/56"],
    ["fd00:2::/112", "10.2.0.0/16"],
  ];
  const spec = { network: { podCidrs, serviceCidrs } };
  const cause = /serviceCidrs\[0\]: This is IPv6, but region local serves clusters on IPv4/;
  expectShort(await post(`v1/orgs/${org}/clusters`, { name: "x", spec }), cause);
  expectShort(await post(`v1/orgs/${org}/manifests`, { manifest: JSON.stringify({ ...cluster, spec }) }), cause);
  serviceCidrs.reverse();
  expect((await post(`v1/orgs/${org}/clusters`, { name: "x", spec })).status).toBe(200);
});

it("takes a spec with every list as long as it may be", async () => {
  const many = (count, entry) => Array.from({ length: count }, (_, index) => entry(index));
  const endpoint = {
    extraSans: many(200, (index) => `n${index}.example.test`),
    allowedCidrs: many(1000, (index) => `2001:db8:${index}::/48`),
  };
  const labels = Object.fromEntries(many(256, (index) => [`l${index}`, "a"]));
  const rules = many(500, (index) => ({ level: "Metadata", users: [`u${index}`], resources: [{ group: "apps" }] }));
  const spec = { endpoint, auditPolicy: { rules } };
  expect(await post(`v1/orgs/${org}/clusters`, { name: "full", labels, spec, dryRun: true })).toMatchObject({
    status: 200,
  });
});

it("answers others while it reads a manifest", async () => {
  const manifest = malformedManifests["a fault in the last line"];
  let refusal;
  const reading = post(`v1/orgs/${org}/manifests`, { manifest }).then((answer) => (refusal = answer));
  let answered = 0;
  for (; refusal === undefined; answered += 1) await send(stranger, { method: "GET", path: "/api/v1/none" });
  expectShort(await reading, /line 637\d\d/);
  // Read in the server's own thread, it would let a handful pass before and none meanwhile.
  expect(answered).toBeGreaterThan(25);
});

it("takes a large body only for a bundle, and only from someone who is signed in", async () => {
  const part = (name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data: { a: "x".repeat(1e6) } });
  const input = { org, selector: { env: "none" }, manifest: JSON.stringify(["a", "b", "c"].map(part)) };
  const [overRest, inBatch] = await Promise.all([
    post(`v1/orgs/${org}/bundles`, { ...input, name: "one" }),
    post("trpc/bundles.create?batch=1", { 0: { ...input, name: "two" } }),
  ]);
  expect(JSON.parse(overRest.text)).toMatchObject({ objects: 3 });
  expect(JSON.parse(inBatch.text)).toMatchObject([{ result: { data: { objects: 3 } } }]);
  expect(await post("trpc/bundles.create", input, stranger)).toMatchObject({ status: 401 });
  expect(await post("trpc/clusters.applyManifest", input)).toMatchObject({ text: expect.stringContaining("2 MiB") });
});

it("refuses in under 64 KiB whatever fills a batch, a query string or a body", async () => {
  const batch = (names, input) => ({
    method: "POST",
    path: `/api/trpc/${names}?batch=1`,
    body: JSON.stringify({ ...names.map(() => input) }),
  });
  const requests = [
    batch(Array(50).fill("clusters.create"), unknownKeys(30, 200)),
    batch(Array(50).fill(encodeURIComponent(junk(100))), {}),
    batch(Array(7000).fill("a"), undefined),
    batch(Array(50).fill("clusters.create"), "\0"),
    { method: "GET", path: `/api/trpc/${encodeURIComponent(junk(5000))}` },
    { method: "GET", path: `/api/trpc/clusters.get?input=${"%7B".repeat(5000)}` },
    { method: "GET", path: `/api/v1/orgs/${org}/clusters?${new URLSearchParams(unknownKeys(30, 160))}` },
    { method: "GET", path: `/api/auth/callback/oidc?error=${"%01".repeat(5000)}` },
    ...["sign-in/email", "sign-in/oidc", "link/oidc"].flatMap((route) =>
      [unknownKeys(21, 30), unknownKeys(1, 5000)].map((input) => ({
        method: "POST",
        path: `/api/auth/${route}`,
        body: JSON.stringify(input),
      })),
    ),
    ...Object.values(malformedBodies).flatMap((body) => [
      { method: "POST", path: "/api/trpc/clusters.create", body },
      { method: "POST", path: `/api/v1/orgs/${org}/clusters`, body },
    ]),
  ];
  for (const request of requests) expectRefused(await send(platform, request), request.path.slice(0, 60));
  for (const [what, body] of Object.entries(malformedBodies)) {
    const headers = { "stripe-signature": `t=1,${"v1=0,".repeat(3000)}` };
    const answer = await handleStripeRequest(
      new Request(platform.url, { method: "POST", headers, body }),
      platform.core,
    );
    expectRefused({ status: answer.status, text: await answer.text() }, what);
  }
});

it("refuses unknown keys in under 64 KiB at every procedure, also when JSON makes them six times as long", async () => {
  for (const procedure of procedures.filter(({ schema }) => schema)) {
    const input = unknownKeys(21, procedure.type === "mutation" ? 400 : 80);
    const { text } = await send(platform, overTrpc(procedure, input));
    expect(text, procedure.path).toContain("BAD_REQUEST");
    expect(Buffer.byteLength(text), procedure.path).toBeLessThan(longest);
  }
});
