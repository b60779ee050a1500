import { expect, it } from "vitest";
import { errorLine } from "../src/cluster/steps/patience.ts";

const header = "E0102 06:44:01.123456   31207 run.go:72]";

it.each([
  [
    `${header} "command failed" err="burst: Invalid value: -5: must be \\"positive\\""`,
    'burst: Invalid value: -5: must be "positive"',
  ],
  [
    `${header} "Failed to watch" err="no such resource" type="*v1.Policy"`,
    'Failed to watch: no such resource type="*v1.Policy"',
  ],
  [`${header.replace("E", "F")} the hook failed`, "the hook failed"],
  ["Error: unknown flag: --nope", "Error: unknown flag: --nope"],
])("gives the error of %s without the log's framing", (line, words) => {
  expect(errorLine(["I0102 06:44:01.000000 1 a.go:1] starting", line, "Usage:"])).toBe(words);
});
