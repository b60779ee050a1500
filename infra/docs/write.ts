// Brings the generated parts of the manual up to date.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "@airfield/local";
import { generatedPages } from "./pages.ts";

for (const { page, content } of generatedPages()) {
  writeFileSync(join(projectRoot, page), content);
  console.log(`Wrote ${page}`);
}
