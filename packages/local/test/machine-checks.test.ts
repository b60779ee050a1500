import { expect, it } from "vitest";
import { examineMachine, fileWatchers } from "../src/installer/machine-checks.ts";

it("warns that Linux's default inotify limit is enough for only a few clusters, and says how to raise it", () => {
  expect(fileWatchers(128)).toMatchObject({
    status: "warning",
    detail: expect.stringContaining("about 8 clusters"),
    remedy: expect.stringContaining("fs.inotify.max_user_instances"),
  });
  expect(fileWatchers(8192).status).toBe("ok");
});

it("reads this machine's limit", async () => {
  const finding = (await examineMachine()).find(({ name }) => name === "file watchers");
  expect(finding.detail).toMatch(/about \d+ clusters/);
});
