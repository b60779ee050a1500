import { existsSync, globSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { pins, pinsFolder } from "./pins.ts";

const writePins = "run `node packages/k8s/test/templates/write-missing-pins.ts`";
const changed =
  "This changes what existing clusters run, so upgrading Airfield would restart them. Add a template revision: raise " +
  `currentTemplateRevision in packages/domain, make the change only from that revision on, and ${writePins}`;

it.each(pins)("template revision $revision renders $name as it is pinned", ({ path, render }) => {
  expect(existsSync(path), `${path} is missing. To pin it, ${writePins}`).toBe(true);
  expect(render(), changed).toBe(readFileSync(path, "utf8"));
});

it("still renders every revision and case that was ever pinned", () => {
  expect(globSync(`${pinsFolder}/*/*`).sort()).toEqual(pins.map(({ path }) => path).sort());
});
