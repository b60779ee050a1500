import { startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { runCli } from "./run-cli.ts";

const manifestOf = (value) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: network}\ndata: {key: ${value}}\n`;
let platform;

beforeAll(async () => {
  platform = await startPlatform();
});
afterAll(() => platform?.close());

function cli(line, stdin = "") {
  const env = { AIRFIELD_URL: platform.url, AIRFIELD_TOKEN: platform.token, AIRFIELD_HOME: platform.home };
  return runCli(line.split(" "), env, stdin);
}

async function output(line, stdin) {
  const { code, stdout, stderr } = await cli(line, stdin);
  expect(code, stderr).toBe(0);
  return stdout;
}

const refusal = (pattern) => ({ code: expect.toSatisfy((code) => code > 0), stderr: expect.stringMatching(pattern) });

it("takes an entry through its life, in a cluster that chooses it", async () => {
  expect(await output("catalogue list")).toMatch(/^flannel +yes +v\S+ +optional +A simple/m);
  expect(await output("admin catalogue get flannel")).toMatch(/State: +unfetched.*podCidr: <</s);
  await output("admin catalogue create net --cni -f -", manifestOf("one"));
  expect(await cli("cluster create shop --cni nett")).toMatchObject(refusal(/choices are: .*flannel, net, none/));
  await output("cluster create shop --cni net --healthy");
  expect(await output("cluster addons shop")).toMatch(/catalogue\/net .*applied/);

  const preview = await output("admin catalogue update net -f - --dry-run", manifestOf("two"));
  expect(preview).toMatch(/default\/shop: 1 to change.*It changes in cluster default\/shop/s);
  await output("admin catalogue update net -f - --healthy", manifestOf("two"));
  expect(await output("admin catalogue get net")).toMatch(/Revision: +2.*default\/shop +applied +healthy/s);
  const broken = await cli("admin catalogue update net -f - --wait", manifestOf("[1]"));
  expect(broken).toMatchObject(refusal(/default\/shop: failed.*cluster objects shop --org default/s));
  await output("admin catalogue rollback net --wait");
  expect(await output("admin catalogue history net")).toMatch(/^4 .*rollback to 2/m);

  expect(await cli("admin catalogue delete net")).toMatchObject(refusal(/used by cluster default\/shop/));
  await output("cluster update shop --cni none");
  expect(await output("admin catalogue delete net")).toBe("Deleted entry net.\n");
});
