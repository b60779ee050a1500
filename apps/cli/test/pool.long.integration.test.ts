import { startPlatform, type TestPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { runCli } from "./run-cli.ts";

let platform: TestPlatform;
beforeAll(async () => {
  platform = await startPlatform({ worker: false, settings: { AIRFIELD_WARM_POOL: "1" } });
});
afterAll(() => platform?.close());

const cli = (line: string) =>
  runCli(`admin pool ${line}`.split(" "), { AIRFIELD_URL: platform.url, AIRFIELD_TOKEN: platform.token });

it("sizes pools by version, over the default one", async () => {
  expect((await cli("list")).stdout).toMatch(/local +1\.34\.\d+ +0\/1/);
  expect(await cli("set 0 --wait")).toMatchObject({ code: 0 });
  expect(await cli("set 2 --version v1.33 --region local --wait --timeout 1s")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("2 are wanted"),
  });
  expect(JSON.parse((await cli("list -o json")).stdout).items).toMatchObject([
    { region: "local", version: expect.stringMatching(/^1\.33\./), size: 2, ready: 0 },
  ]);
});

it("refuses a size, version or region that cannot be, and names it", async () => {
  const refusals = {
    "set many": "size:",
    "set 101": "size:",
    "set 1 --version 1.2": "version:",
    "set 1 --region x": "region",
  };
  for (const [line, field] of Object.entries(refusals)) {
    const { code, stderr } = await cli(line);
    expect(code, line).not.toBe(0);
    expect(stderr).toContain(field);
  }
});
