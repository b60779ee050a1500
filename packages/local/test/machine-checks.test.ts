import { expect, it } from "vitest";
import { examineMachine, fileWatchers } from "../src/installer/machine-checks.ts";

it("warns that Linux's default inotify limit is enough for only a few clusters, and says how to raise it", () => {
  expect(fileWatchers({ max_user_instances: 128, max_user_watches: 8192 })).toMatchObject({
    status: "warning",
    detail: expect.stringContaining("about 8 clusters"),
    remedy: expect.stringContaining("fs.inotify.max_user_instances"),
  });
  expect(fileWatchers({ max_user_instances: 8192, max_user_watches: 256 }).remedy).toBe(
    "As root, run sysctl fs.inotify.max_user_watches=8192",
  );
  expect(fileWatchers({ max_user_instances: 8192, max_user_watches: 8192 }).status).toBe("ok");
});

it("reads this machine's limit", async () => {
  const finding = (await examineMachine()).find(({ name }) => name === "file watchers");
  expect(finding.detail).toMatch(/about \d+ clusters/);
});
