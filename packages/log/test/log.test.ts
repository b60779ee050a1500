import { spawnSync } from "node:child_process";
import { openSync } from "node:fs";
import { expect, it } from "vitest";
import { createLogger } from "../src/index.ts";

it("keeps secrets out of the log, also those that a library hung on its error", () => {
  const lines = [];
  const error = Object.assign(new Error("refused"), { options: { password: "hidden-1" } });
  createLogger("test", "info", { write: (line) => lines.push(line) }).error(
    { error, token: "hidden-2", pair: { privateKey: "hidden-3" } },
    "failed",
  );
  expect(JSON.parse(lines[0])).toMatchObject({ service: "test", level: "error", error: { message: "refused" } });
  expect(lines[0]).not.toContain("hidden");
});

it("lets a process go on whose log is on a full disk", () => {
  const script = `
    const log = (await import(process.argv[1])).createLogger("test");
    log.info("first");
    setTimeout(() => log.info("second"), 10);
    setTimeout(() => process.exit(7), 50);`;
  const args = ["--input-type=module", "-e", script, `${import.meta.dirname}/../src/index.ts`];
  const { status } = spawnSync(process.execPath, args, {
    stdio: ["ignore", openSync("/dev/full", "w"), "ignore"],
    timeout: 20_000,
    killSignal: "SIGKILL",
  });
  expect(status).toBe(7);
});
