import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { helmBinary, runChecked } from "@airfield/local";
import { removeFolder, scratchFolder } from "@airfield/testkit";
import { packChart, serveCharts } from "@airfield/testkit/charts";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { fetchChart } from "../src/fetch/fetch.ts";

const options = { allowedCidrs: ["127.0.0.1/32"], bundleName: "mine" };
const ranges = [
  undefined,
  "1.9.0",
  "1.x",
  "~1.9",
  "^0.3.0",
  ">=1.0.0, <1.10.0",
  ">=1.0.0-0",
  "2.0.0-rc.1",
  "1.10.0+b.1",
];
let charts;

beforeAll(async () => {
  const versions = ["0.3.1", "0.4.0", "1.9.0", "1.9.2", "1.10.0+b.1", "2.0.0-rc.1"];
  charts = await Promise.all(versions.map((version) => packChart("shop", version)));
});

async function inFolder(work) {
  const dir = scratchFolder("pull");
  const helm = (...args) => runChecked("run helm", helmBinary(), args, { env: { HOME: join(dir, "home") } });
  return work(dir, helm).finally(() => removeFolder(dir));
}

const pulled = (...args) =>
  inFolder(async (dir, helm) => {
    await helm("pull", "--destination", dir, ...args);
    return readFileSync(
      join(
        dir,
        readdirSync(dir).find((name) => name.endsWith(".tgz")),
      ),
    );
  });

it.each(ranges)("fetches for version %s what helm pull does, from a repository and a registry", async (version) => {
  const { url, oci, close } = await serveCharts(charts);
  onTestFinished(close);
  const asked = version === undefined ? [] : ["--version", version];
  const fetched = async (from) => (await fetchChart({ url: `${from}/shop`, version }, options)).archive;
  expect(await fetched(url)).toEqual(await pulled("shop", "--repo", url, ...asked));
  expect(await fetched(oci)).toEqual(await pulled(`${oci}/shop`, "--plain-http", ...asked));
});

it.each([[[]], [["--json"]]])("reads the index of helm repo index %j", async (flags) => {
  const index = await inFolder(async (dir, helm) => {
    for (const { version, archive } of charts) writeFileSync(join(dir, `shop-${version}.tgz`), archive);
    await helm("repo", "index", dir, ...flags);
    return readFileSync(join(dir, "index.yaml"));
  });
  const { url, close } = await serveCharts(charts, (request) => request.url.endsWith(".yaml") && new Response(index));
  onTestFinished(close);
  expect((await fetchChart({ url, version: "~1.9" }, options)).archive).toEqual(charts[3].archive);
});
