import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { mergePatch } from "@airfield/domain";
import { helm, kubectl, startPlatform } from "@airfield/testkit";
import { serveCharts } from "@airfield/testkit/charts";
import { afterAll, beforeAll, expect, it } from "vitest";
import { changesIn } from "./helm-hooks.ts";
import { definitions, operatorChart } from "./operator-chart.ts";
import { createTenant, writesTo } from "./tenant.ts";

const podRange = "10.77.0.0/16";
let platform, repository, ours, theirs;

async function airfield(line) {
  const { code, stdout, stderr } = await platform.cli(line);
  expect(code, stdout + stderr).toBe(0);
}

/** Without what differs from cluster to cluster, and Airfield's own marks, such as the one that keeps `crds/`. */
function comparable({ status: _, metadata: { name, labels = {}, annotations = {} }, ...object }) {
  const ignored = /^airfield\/|^helm\.sh\/resource-policy$|controller-uid$|^deployment\.kubernetes\.io\/revision$/;
  const unmarked = (marks) => Object.fromEntries(Object.entries(marks).filter(([key]) => !ignored.test(key)));
  const generated = object.kind === "Job" ? { spec: { selector: null, template: { metadata: null } } } : {};
  const marks = { labels: unmarked(labels), annotations: unmarked(annotations) };
  return [`${object.kind}/${name}`, { ...mergePatch(object, generated), ...marks }];
}

async function contentOf({ kubeconfig }) {
  const kinds = "customresourcedefinitions,configmaps,serviceaccounts,deployments,jobs,pools";
  const { code, stdout, stderr } = await kubectl(kubeconfig, ["get", kinds, "--namespace=net", "--output=json"]);
  expect(code, stderr).toBe(0);
  const objects = JSON.parse(stdout).items.filter(
    ({ metadata }) => !/^(default|kube-root-ca\.crt)$/.test(metadata.name),
  );
  return Object.fromEntries(objects.map(comparable));
}

const hooksIn = ({ id }, agent) =>
  changesIn(writesTo(platform, id, agent)).filter((change) => change.includes("hook-"));

async function expectTheSame() {
  const content = await contentOf(ours);
  expect(content).toEqual(await contentOf(theirs));
  expect(hooksIn(ours, /^airfield$/)).toEqual(hooksIn(theirs, /^helm/i));
  return content;
}

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32" } });
  repository = await serveCharts([await operatorChart("1.0.0"), await operatorChart("2.0.0")]);
  const spec = { network: { podCidrs: [podRange] } };
  [ours, theirs] = await Promise.all(["ours", "theirs"].map((name) => createTenant(platform, name, { spec })));
});
afterAll(async () => {
  for (const tenant of [ours, theirs]) tenant?.close();
  await repository?.close();
  await platform?.close();
});

it("installs, upgrades, rolls back and removes a large chart as Helm does", { timeout: 600_000 }, async () => {
  expect(Object.values(definitions).join("").length).toBeGreaterThan(4 * 1024 * 1024);
  const values = join(platform.home, "values.yaml");
  writeFileSync(values, "podRange: <<cluster.podCidr>>\n");
  const byHelm = (args, given) => helm([...args, "--namespace=net"], given, theirs.kubeconfig);
  const chart = (version) => ["operator", `--repo=${repository.url}`, `--version=${version}`];
  const source = `--chart ${repository.url}/operator --version`;

  await airfield(`bundle create net ${source} 1.0.0 --values ${values} --namespace net --cluster ours --wait`);
  await byHelm(["install", "net", ...chart("1.0.0"), "--create-namespace"], { podRange });
  const installed = await expectTheSame();
  expect(Object.keys(installed)).toHaveLength(14);
  expect(installed["ConfigMap/network"].data).toMatchObject({ "net-conf.json": `{"Network":"${podRange}"}` });

  await airfield(`bundle update net ${source} 2.0.0 --wait`);
  await byHelm(["upgrade", "net", ...chart("2.0.0")], { podRange });
  expect(Object.keys(await expectTheSame()).filter((name) => name.includes("only-"))).toEqual(["ConfigMap/only-2.0.0"]);

  await airfield("bundle rollback net --wait");
  await byHelm(["rollback", "net"], undefined);
  expect(await expectTheSame()).toEqual(installed);

  await airfield("bundle delete net --yes --wait");
  await byHelm(["uninstall", "net"], undefined);
  const { "Job/hook-a": job, "ServiceAccount/hook-z": account, ...left } = await contentOf(theirs);
  expect([job, account]).not.toContain(undefined);
  expect(await contentOf(ours)).toEqual(left);
  expect(Object.keys(left)).toHaveLength(6);
  expect(hooksIn(ours, /^airfield$/)).toEqual([...hooksIn(theirs, /^helm/i), "-hook-a", "-hook-z"]);
});
