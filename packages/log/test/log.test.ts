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
