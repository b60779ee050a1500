import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { runRound, type StageResult } from "./rounds.ts";
import { choices, scheduleOf } from "./schedule.ts";
import { summarise } from "./summary.ts";
import { slowestFirst } from "./times.ts";

const [choice, ...args] = process.argv.slice(2);
const schedule = scheduleOf(choice);
if (schedule === undefined) {
  console.error(`There is no stage ${JSON.stringify(choice)}. Use one of: ${choices.join(", ")}.`);
  process.exit(2);
}

const results: StageResult[] = [];
for (const round of schedule) results.push(...(await runRound(round, args)));

const times = slowestFirst(results.flatMap(({ times = [] }) => times));
writeFileSync(join(projectRoot, "test-times.json"), `${JSON.stringify(times, null, 2)}\n`);
const { text, succeeded } = summarise(results, times, process.uptime());
console.log(`\n${text}`);
process.exitCode = succeeded ? 0 : 1;
