import { exec } from "node:child_process";
import { promisify } from "node:util";
import { conflict } from "@airfield/domain";
import { createAuthority } from "@airfield/pki";
import { startWeb } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { curlExample, routesOf } from "../src/features/api-reference/document.ts";

let platform;
beforeAll(async () => {
  platform = await startWeb();
  const busy = () => Promise.reject(conflict("The worker is busy."));
  platform.core.jobs.answer("test", 1, new Proxy({}, { get: () => busy }));
});
afterAll(() => platform?.close());

it("takes the input of every example in the API reference", async () => {
  const routes = routesOf(await (await fetch(`${platform.url}/api/v1/openapi.json`)).json());
  const env = { PATH: process.env.PATH, AIRFIELD_TOKEN: platform.token };
  const own = await createAuthority({ commonName: "etcd", lifetimeSeconds: 864_000, now: new Date() });
  const withOwnFiles = (example) =>
    example.replace(/"-----BEGIN (\w+)[^"]*"/g, (_, type) =>
      JSON.stringify(type === "PRIVATE" ? own.privateKey : own.certificate),
    );
  const refused = [];
  // Deletions go last, so that the others still find the organisation.
  for (const route of routes.toSorted((a, b) => (a.method === "DELETE") - (b.method === "DELETE"))) {
    const script = `${withOwnFiles(curlExample(route, platform.url))} --silent --write-out '\\n%{http_code}'`;
    const { stdout } = await promisify(exec)(script, { env });
    // Ids in an example name nothing here, and a cluster that has not started allows little.
    if (!/\n(200|404|409)$/.test(stdout)) refused.push(`${route.method} ${route.path}: ${stdout}`);
  }
  expect(routes.length).toBeGreaterThan(100);
  expect(refused).toEqual([]);
});
