import { startWeb } from "@airfield/testkit";
import {
  eachFieldFull,
  fullOfKeys,
  malformedManifests,
  overRest,
  overTrpc,
  procedures,
} from "@airfield/testkit/malformed";
import { send } from "@airfield/testkit/send";
import { afterAll, beforeAll, expect, it } from "vitest";

const longest = 64 * 1024;
let platform;

beforeAll(async () => {
  platform = await startWeb();
  await platform.api.clusters.create.mutate({ org: "default", name: "shop", spec: { deletion: { protected: true } } });
});
afterAll(() => platform?.close());

it.each(procedures.filter(({ schema }) => schema))(
  "$path refuses the most junk that fits in under 64 KiB",
  async (procedure) => {
    const { type, rest } = procedure;
    const full = fullOfKeys(procedure);
    for (const request of [overTrpc(procedure, full), ...(rest ? [overRest(rest, full)] : [])]) {
      const { text } = await send(platform, request);
      expect(text).toContain("There is no such field");
      expect(Buffer.byteLength(text)).toBeLessThan(longest);
    }
    if (type === "subscription") return;
    for (const { field, input } of eachFieldFull(procedure)) {
      const { status, text } = await send(platform, overTrpc(procedure, input));
      // Some fields take any text, and this platform has no worker to answer.
      if (status === 200 || status === 503) continue;
      expect([400, 403, 404, 409], `${field}: ${text.slice(0, 200)}`).toContain(status);
      expect(Buffer.byteLength(text), field).toBeLessThan(longest);
    }
  },
);

it.each(Object.entries(malformedManifests))("refuses a manifest with %s in under 64 KiB", async (_, manifest) => {
  for (const [path, fields] of [["clusters.applyManifest"], ["bundles.create", { name: "x", cluster: "shop" }]]) {
    const { status, text } = await send(
      platform,
      overTrpc({ path, type: "mutation" }, { org: "default", manifest, ...fields }),
    );
    expect([status, text]).toEqual([400, expect.stringMatching(/\(line \d+\)/)]);
    expect(Buffer.byteLength(text)).toBeLessThan(longest);
  }
});
