import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { create, WriteEntry } from "tar";
import { describe, expect, it } from "vitest";
import { unpackChart } from "../src/archive.ts";
import { chartInfoOf } from "../src/chart-info.ts";
import { chartOf, chartYaml } from "./charts.ts";

const holding = (header: object) =>
  buffer(
    create({ gzip: true, preservePaths: true }, [
      new WriteEntry({ path: "shop/Chart.yaml" }, "name: shop"),
      new WriteEntry(header),
    ]),
  );

describe("unpacking a chart", () => {
  it("gives long and foreign paths back, and packed subcharts as folders", async () => {
    const long = `templates/${"ü".repeat(200)}.yaml`;
    const files = await unpackChart(
      await chartOf({ [long]: "a", "charts/db.tgz": await chartOf({}), "files/x.tgz": "b" }),
    );
    expect([...files.keys()]).toEqual(["Chart.yaml", long, "charts/db.tgz.d/Chart.yaml", "files/x.tgz"]);
  });

  it.each([
    [{ path: "shop/a", type: "SymbolicLink", linkpath: "../b" }, "is a link"],
    [{ path: "shop/a", type: "Link", linkpath: "shop/Chart.yaml" }, "is a link"],
    [{ path: "shop/../../a" }, "is no path inside"],
    [{ path: "shop/x\\..\\..\\a" }, "is no path inside"],
    [{ path: "shop//a" }, "is no path inside"],
    [{ path: "shop/a\nb" }, "is no path inside"],
  ])("refuses %j", async (header, message) => {
    await expect(unpackChart(await holding(header))).rejects.toThrow(message);
  });

  it("counts a subchart's folder towards the length of a path", async () => {
    const name = "a".repeat(600);
    const chart = await chartOf({ [`charts/${name}.tgz`]: await chartOf({ [name]: "" }) });
    await expect(unpackChart(chart)).rejects.toThrow("A path in a chart has at most 1024 characters");
  });

  it("refuses what is no archive, or only part of one", async () => {
    const whole = await chartOf({});
    for (const bytes of [
      Buffer.from("name: shop"),
      whole.subarray(0, -20),
      gzipSync(whole),
      gzipSync("x".repeat(2000)),
    ]) {
      await expect(unpackChart(bytes)).rejects.toThrow("not a whole .tgz archive");
    }
  });
});

it.each([
  [`# ${"a".repeat(2 ** 20)}`, "Chart.yaml is larger than 1 MiB."],
  ["a: b: c", /Chart.yaml is not valid YAML: .* \(line 4\)/],
])("says why it reads no Chart.yaml (%#)", async (more, message) => {
  await expect(chartInfoOf(await chartOf({ "Chart.yaml": chartYaml("shop", more) }))).rejects.toThrow(message);
});

it("reads the first document of Chart.yaml, as Helm does", async () => {
  const chart = await chartOf({ "Chart.yaml": `---\n${chartYaml("shop", "---\n")}` });
  expect(await chartInfoOf(chart)).toEqual({ name: "shop", version: "1.0.0", appVersion: null });
});
