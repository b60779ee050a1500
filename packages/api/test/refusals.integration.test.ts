import { startWeb } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";

const org = "default";
let platform;

const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`_${index.toString(36)}`, 1]));
const cluster = { apiVersion: "airfield/v1", kind: "Cluster", metadata: { name: "x" } };

async function post(path, body, token) {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`${platform.url}/api/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  return { status: response.status, text: await response.text() };
}

function expectShort({ status, text }, cause) {
  expect(text.length).toBeLessThan(20_000);
  expect(text).toMatch(cause);
  expect(status).toBe(400);
}

beforeAll(async () => {
  platform = await startWeb();
});
afterAll(() => platform?.close());

it.each([
  [20_000, /_0: There is no such field.*More errors follow/],
  [200_000, /more than 25000 values/],
])("refuses %i unknown keys in a few lines, without a token", async (count, cause) => {
  expectShort(await post("trpc/account.previewPasswordLink", many(count)), cause);
});

it("holds a whole batch to the limit of one call", async () => {
  const path = `trpc/${Array(10).fill("account.previewPasswordLink")}?batch=1`;
  expectShort(await post(path, { ...Array(10).fill(many(15_000)) }), /more than 25000 values/);
});

it.each([
  ["keys in the spec", { spec: many(20_000) }, /spec\._0: There is no such field/],
  ["labels", { labels: many(20_000) }, /labels\._0: A label's key/],
  ["a body full of labels", { labels: many(200_000) }, /more than 25000 values/],
  ["a long key", { ["k".repeat(1_000_000)]: "\0" }, /k…k+: The text holds a NUL/],
])("refuses %s in a few lines, over tRPC and REST", async (_, fields, cause) => {
  for (const path of ["trpc/clusters.create", `v1/orgs/${org}/clusters`]) {
    expectShort(await post(path, { org, name: "x", ...fields }, platform.token), cause);
  }
});

it.each([
  [4000, /spec\._0: There is no such field.*More errors follow/],
  [40_000, /over 5000 entries/],
])("refuses a manifest with %i unknown keys in a few lines", async (count, cause) => {
  const manifest = JSON.stringify({ ...cluster, spec: many(count) });
  expectShort(await post(`v1/orgs/${org}/manifests`, { manifest }, platform.token), cause);
});
