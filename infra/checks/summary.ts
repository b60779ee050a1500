import type { StageResult } from "./rounds.ts";
import { describeTimes, type FileTime } from "./times.ts";

function row(name: string, failed: number, seconds: number): string {
  return `${name.padEnd(17)} ${failed === 0 ? "ok    " : "FAILED"} ${Math.round(seconds)} s`;
}

/** Repeats each failure, since the end is all that some CI systems keep of a long log. */
export function summarise(
  results: readonly StageResult[],
  times: readonly FileTime[],
  seconds: number,
): { text: string; succeeded: boolean } {
  const passed = results.reduce((sum, result) => sum + result.passed, 0);
  const counted = results.reduce((sum, result) => sum + result.failed, 0);
  const failures = results.flatMap(({ name, failed, failures = [] }) =>
    failed > 0 && failures.length === 0 ? [`${name}, outside any test`] : failures,
  );
  const nothingRan = passed + counted === 0;
  const failed = nothingRan ? 1 : counted;
  const paragraphs = [
    describeTimes(times).join("\n"),
    ...(nothingRan ? ["No test ran. Check the filter."] : failures).map((failure) => `FAILED ${failure}`),
    [...results.map((each) => row(each.name, each.failed, each.seconds)), row("in all", failed, seconds)].join("\n"),
    `${passed} passed, ${failed} failed`,
  ];
  return { text: paragraphs.filter(Boolean).join("\n\n"), succeeded: failed === 0 };
}
