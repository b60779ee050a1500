import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { apiBreaks, presentApi } from "../compatibility/api.ts";
import { cliBreaks, presentCommands } from "../compatibility/cli.ts";
import { readFixture, releases } from "../compatibility/releases.ts";

it("has a record of this version", () => {
  expect(releases(), "Run npm run compatibility").toContain(manifest.version);
});

/** Each break that users gain by, with the heading of its upgrade step in the changelog. */
const apiBreaksMade = {
  "DELETE /orgs/{org}/members/{member}: parameters.query.revokeKeys has another default.":
    "What was made with someone's access ends with it",
};

it.each(Object.values(apiBreaksMade))("has the upgrade step %s", (heading) => {
  expect(readFileSync(new URL("../../CHANGELOG.md", import.meta.url), "utf8")).toContain(`### ${heading}\n`);
});

describe.each(releases())("what was written against %s", (release) => {
  it("still works with the API", () => {
    expect(apiBreaks(readFixture(release, "openapi.json"), presentApi())).toEqual(Object.keys(apiBreaksMade));
  });

  it("still works with the CLI", () => {
    expect(cliBreaks(readFixture(release, "commands.json"), presentCommands())).toEqual([]);
  });
});

describe("a change to the API", () => {
  const path = "/orgs/{org}/clusters/{name}/kubeconfig";
  const before = presentApi();
  function breaksOf(change) {
    const now = structuredClone(before);
    const operation = now.paths[path].post;
    const schemaOf = ({ content }) => content["application/json"].schema;
    const [body, answer] = [operation.requestBody, operation.responses[200]].map(schemaOf);
    change({ now, operation, body, answer });
    return apiBreaks(before, now).map((line) => line.replace(`POST ${path}: `, ""));
  }

  it("may add operations, optional input, looser limits, fields and values", () => {
    const additions = ({ now, operation, body, answer }) => {
      now.paths["/new"] = { post: operation };
      operation.parameters.push({ in: "query", name: "new", schema: { type: "string" } });
      body.properties.new = { type: "string" };
      body.properties.ttl.maxLength += 1;
      body.properties.exec = { default: false, anyOf: [{ type: "boolean" }, { type: "null" }] };
      answer.properties.new = { type: "string" };
      for (const schema of [body, answer]) schema.properties.role.enum.push("editor");
    };
    expect(breaksOf(additions)).toEqual([]);
  });

  it.each([
    ["It was removed.", ({ now }) => delete now.paths[path]],
    ["body.ttl was removed.", ({ body }) => delete body.properties.ttl],
    ["body.role is now required.", ({ body }) => Object.assign(body, { required: ["role"] })],
    ["body.role no longer takes viewer.", ({ body }) => body.properties.role.enum.pop()],
    ["body.ttl has another maxLength.", ({ body }) => body.properties.ttl.maxLength--],
    ["body.ttl has another minLength.", ({ body }) => Object.assign(body.properties.ttl, { minLength: 2 })],
    ["body.exec has another default.", ({ body }) => Object.assign(body.properties.exec, { default: true })],
    ["body.ttl no longer takes string.", ({ body }) => Object.assign(body.properties.ttl, { type: "integer" })],
    ["parameters.path.name was removed.", ({ operation }) => operation.parameters.pop()],
    ["200.role was removed.", ({ answer }) => delete answer.properties.role],
    ["200.role is never viewer any more.", ({ answer }) => answer.properties.role.enum.pop()],
    ["200.expiresAt may now be missing.", ({ answer }) => answer.required.pop()],
    ["200.expiresAt may now be number.", ({ answer }) => answer.properties.expiresAt.anyOf.push({ type: "number" })],
  ])("fails with: %s", (line, change) => {
    expect(breaksOf(change)).toEqual([line]);
  });
});

describe("a change to the CLI", () => {
  const name = "airfield cluster create";
  const before = presentCommands();
  function breaksOf(change) {
    const now = structuredClone(before);
    change(now[name], now);
    return cliBreaks(before, now);
  }

  it("may add commands, flags and optional arguments", () => {
    const additions = (command, now) => {
      now["airfield new"] = command;
      command.flags["--new"] = {};
      command.arguments.push({});
    };
    expect(breaksOf(additions)).toEqual([]);
  });

  it.each([
    ["create was removed.", (_, now) => delete now[name]],
    ["-o was removed.", ({ flags }) => delete flags["-o"]],
    ["--new is now required.", ({ flags }) => Object.assign(flags, { "--new": { required: true } })],
    ["argument 2 is now required.", (command) => command.arguments.push({ required: true })],
    ["--wait takes another number of values.", ({ flags }) => Object.assign(flags["--wait"], { takesValue: true })],
    ["--timeout has another default.", ({ flags }) => Object.assign(flags["--timeout"], { default: "1s" })],
    ["--output no longer takes yaml.", ({ flags }) => flags["--output"].choices.pop()],
  ])("fails with: %s", (line, change) => {
    expect(breaksOf(change)).toEqual([expect.stringContaining(line)]);
  });
});
