import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { helmBinary, runChecked } from "@airfield/local";
import { removeFolder, scratchFolder } from "@airfield/testkit";
import { entriesSync } from "tar";
import { expect, it, onTestFinished } from "vitest";
import { packFolder } from "../src/apply/chart-folder/pack.ts";

const chartFile = (name, more = "") => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;

function folderOf(files) {
  const dir = scratchFolder("chart");
  onTestFinished(() => removeFolder(dir));
  for (const [path, text] of Object.entries({ "Chart.yaml": chartFile("web"), ...files })) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}

const pathsIn = (archive) =>
  Array.from(entriesSync(gunzipSync(archive)), ({ path }) => path.replace(/^\w+\//, "")).sort();

it("packs the files that `helm package` packs, and the same bytes each time", async () => {
  const left = ["a.bak", "docs/.b.bak", "ci/a", "top", "docs/x1.md", "{a,b}", "star*", "templates/.swap", "docs/ci/a"];
  const taken = ["docs/top", "docs/xa.md", "docs/more/x1.md", "a", "stars", "files/ci", ".dot", "templates/é.txt"];
  const dir = folderOf({
    ...Object.fromEntries([...left, ...taken].map((path) => [path, "text"])),
    ".helmignore": "\ufeff*.bak\r\n# a\r\n  ci/ \r\n/top\r\ndocs/x[^a-c].m?\r\n{a,b}\r\nstar\\*",
    "Chart.yaml": chartFile("web", "dependencies: [{name: db, version: 1.0.0, alias: store}]"),
    "charts/folder/Chart.yaml": chartFile("db"),
  });
  symlinkSync("a", join(dir, "link"));
  const out = folderOf({});
  await runChecked("run helm package", helmBinary(), ["package", dir, "-d", out], { env: { HOME: out } });
  const archive = await packFolder(dir);
  const helms = pathsIn(readFileSync(join(out, "web-1.0.0.tgz")));
  expect(pathsIn(archive)).toEqual(helms.map((path) => path.replace("charts/db", "charts/folder")));
  expect(pathsIn(archive)).toEqual(expect.arrayContaining([...taken, "link"]));
  expect(await packFolder(dir)).toEqual(archive);
});

it.each([
  [
    { "Chart.yaml": chartFile("web", "dependencies: [{name: db}, {name: db-ui}]"), "charts/db-ui-1.0.0-rc.1.tgz": "" },
    /depends on db, which .* Run `helm dependency build/,
  ],
  [{ ".helmignore": "a\n**/b" }, /line 2: "\*\*\/b" is no pattern/],
  [{ ".helmignore": "[a" }, /line 1: "\[a" is no pattern/],
  [{ ".helmignore": "!values.yaml" }, /leaves out Chart.yaml/],
])("refuses a folder that Helm would not pack (%#)", async (files, cause) => {
  await expect(packFolder(folderOf(files))).rejects.toThrow(cause);
});

it("refuses a folder that links to itself", async () => {
  const dir = folderOf({});
  symlinkSync(".", join(dir, "loop"));
  await expect(packFolder(dir)).rejects.toThrow('"loop" links to a folder that holds it');
});
