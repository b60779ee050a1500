import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "@airfield/local";
import { commandsReference } from "./commands.ts";
import { eventsReference } from "./events.ts";
import { settingsReference } from "./settings.ts";
import { specReference } from "./spec.ts";

const generators: Record<string, () => string> = {
  "docs/cli.md": commandsReference,
  "docs/reference/cluster-spec.md": specReference,
  "docs/reference/events.md": eventsReference,
  "docs/reference/settings.md": settingsReference,
};

const [start, end] = ["<!-- generated: npm run docs -->", "<!-- /generated -->"];

/** Each page with a generated part, as it would read with that part made from the present code. */
export function generatedPages(): { page: string; content: string }[] {
  return Object.entries(generators).map(([page, generate]) => {
    const text = readFileSync(join(projectRoot, page), "utf8");
    const [from, to] = [text.indexOf(start), text.indexOf(end)];
    if (from < 0 || to < from) throw new Error(`${page} needs the line ${start}, and after it ${end}.`);
    return { page, content: `${text.slice(0, from)}${start}\n\n${generate()}\n\n${text.slice(to)}` };
  });
}
