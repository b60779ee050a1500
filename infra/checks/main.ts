import { stages } from "./stages.ts";
import { tallyOf } from "./tally.ts";

const [only, ...args] = process.argv.slice(2);
if (only !== undefined && !stages.has(only)) {
  console.error(`There is no stage ${JSON.stringify(only)}. Use one of: ${[...stages.keys()].join(", ")}.`);
  process.exit(2);
}

const total = { passed: 0, failed: 0 };
const summary: string[] = [];
const allFailures: string[] = [];
for (const [name, stage] of [...stages].filter(([name]) => only === undefined || name === only)) {
  console.log(`\n== ${name}`);
  const started = Date.now();
  const {
    passed,
    failed,
    failures = [],
  } = await stage(args).catch((error: unknown) => {
    console.error(error instanceof Error ? error.message : error);
    return tallyOf(false);
  });
  total.passed += passed;
  total.failed += failed;
  allFailures.push(...(failed > 0 && failures.length === 0 ? [`${name}, outside any test`] : failures));
  summary.push(
    `${name.padEnd(12)} ${failed === 0 ? "ok    " : "FAILED"} ${Math.round((Date.now() - started) / 1000)} s`,
  );
}
// Repeated at the end, which is all that some CI systems keep of a long log.
for (const failure of allFailures) console.log(`\nFAILED ${failure}`);
console.log(`\n${summary.join("\n")}\n\n${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed === 0 ? 0 : 1;
