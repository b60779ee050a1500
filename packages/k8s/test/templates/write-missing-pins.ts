import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { pins } from "./pins.ts";

// Never overwrites: what a released revision renders must not change.
for (const { path, render } of pins.filter(({ path }) => !existsSync(path))) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, render());
  console.log(`Wrote ${path}`);
}
