import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Round } from "./schedule.ts";
import { type StageName, stages } from "./stages.ts";
import { type Tally, tallyOf } from "./tally.ts";

export type StageResult = Tally & { name: StageName; seconds: number };

async function runInTurn(names: StageName[], args: string[], output: number): Promise<StageResult[]> {
  const results: StageResult[] = [];
  for (const name of names) {
    writeSync(output, `\n== ${name}\n`);
    const started = performance.now();
    const tally = await stages[name](args, output).catch((error: unknown) => ({
      ...tallyOf(false),
      failures: [`${name}: ${error instanceof Error ? error.message : error}`],
    }));
    results.push({ ...tally, name, seconds: (performance.now() - started) / 1000 });
  }
  return results;
}

export async function runRound({ shown, beside = [] }: Round, args: string[]): Promise<StageResult[]> {
  const dir = mkdtempSync(join(tmpdir(), "airfield-output-"));
  const path = join(dir, "output");
  const held = openSync(path, "a");
  try {
    const results = await Promise.all([runInTurn(shown, args, 1), runInTurn(beside, args, held)]);
    await new Promise((resolve) => process.stdout.write(readFileSync(path), resolve));
    return results.flat();
  } finally {
    closeSync(held);
    rmSync(dir, { recursive: true });
  }
}
