import { KubernetesError } from "@airfield/k8s";
import { expect, it } from "vitest";
import { failureOf } from "../src/controllers/bundles/failure.ts";

const object = (kind, fields) => ({ apiVersion: "v1", kind, metadata: { name: "shop" }, ...fields });

it.each(["s3cr3t", "a(b)*[c]$", 'two\nlines with "quotes"', "é-ü/ß", 48151623])("hides the value %j", (value) => {
  const error = new KubernetesError(
    422,
    "Invalid",
    `Pod "shop" is invalid: env: Invalid value: ${JSON.stringify(value)}: no`,
  );
  expect(failureOf(error, object("Pod", { env: [{ value }] })).message).toMatch(
    /^Pod "shop" is invalid: env: Invalid value: "?…"?: no$/,
  );
});

it("keeps nothing of what a webhook says about a Secret", () => {
  const error = new KubernetesError(
    400,
    "",
    'admission webhook "policy.example.test" denied the request: s3cr3t is weak',
  );
  const { state, message } = failureOf(error, object("Secret", { data: { password: btoa("s3cr3t") } }));
  expect(state).toBe("rejected");
  expect(message).toContain('"policy.example.test" denied');
  expect(message).not.toContain("s3cr3t");
});

it("names the entry of a list, and still hides its value", () => {
  const said = 'env: duplicate entries for key [name="LEVEL"], one of them "verbose"';
  const pod = object("Pod", { containers: [{ env: [{ name: "LEVEL", value: "verbose" }] }] });
  expect(failureOf(new KubernetesError(500, "", said), pod).message).toBe(said.replace("verbose", "…"));
});
