import { startPlatform } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";

it("takes sleep and wake from the CLI", async () => {
  // No version is ever there, so that a cluster which is woken starts no process.
  const platform = await startPlatform({
    wrapRuntime: (runtime) => ({ ...runtime, prepare: async () => ({ state: "fetching" }) }),
  });
  onTestFinished(() => platform.close());
  const airfield = platform.cli;
  const created = await airfield("cluster create cli --asleep --idle-after 90m --wait -o json");
  expect(JSON.parse(created.stdout)).toMatchObject({
    spec: { sleep: { idleAfter: "1h30m" } },
    status: { phase: "Sleeping" },
  });
  expect(await airfield("cluster logs cli")).toMatchObject({ stderr: expect.stringContaining("no log lines") });
  expect((await airfield("cluster wake cli")).stdout).toContain("Provisioning");
  expect((await airfield("cluster sleep cli --wait")).stdout).toContain("Sleeping");
});
