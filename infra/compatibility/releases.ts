import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "fixtures");

export type FixtureFile =
  "commit.txt" | "openapi.json" | "commands.json" | "answers.json" | "platform.archive" | "test-only-master.key";

export function releases(): string[] {
  return readdirSync(root);
}

export function fixturePath(release: string, file: FixtureFile): string {
  return join(root, release, file);
}

export function readFixture<Content>(release: string, file: FixtureFile): Content {
  return JSON.parse(readFileSync(fixturePath(release, file), "utf8"));
}
