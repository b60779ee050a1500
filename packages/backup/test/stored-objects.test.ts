import { xsalsa20poly1305 } from "@noble/ciphers/salsa.js";
import * as fc from "fast-check";
import protobuf from "protobufjs";
import { expect, it } from "vitest";
import { readStoredObject, secretWithout } from "../src/index.ts";

const key = Buffer.alloc(32, 7).toString("base64");
const seeded = { seed: 3 };
const encryptedMark = "k8s:enc:secretbox:v1:key1:";

/** Length-delimited fields, as [number, content]. */
function message(...fields) {
  const writer = protobuf.Writer.create();
  for (const [number, content] of fields) writer.uint32((number << 3) | 2).bytes(Buffer.from(content));
  return Buffer.from(writer.finish());
}

function storedSecret(data, ...more) {
  // Field 14, the finalizers, is one that the reader does not know.
  const metadata = message([1, "ci-token"], [3, "default"], [14, "example.test/keep"]);
  const entries = data.map(([name, value]) => [2, message([1, name], [2, value])]);
  const raw = Buffer.concat([message([1, metadata], ...entries, [3, "some/type"]), ...more]);
  return Buffer.concat([Buffer.from("k8s\0"), message([1, message([1, "v1"], [2, "Secret"])], [2, raw])]);
}

function decrypted(value) {
  expect(Buffer.from(value.subarray(0, encryptedMark.length)).toString()).toBe(encryptedMark);
  const boxed = value.subarray(encryptedMark.length);
  return Buffer.from(xsalsa20poly1305(Buffer.from(key, "base64"), boxed.subarray(0, 24)).decrypt(boxed.subarray(24)));
}

it("takes only the named entries and the immutability from a Secret", async () => {
  const datum = fc.tuple(fc.constantFrom("token", "namespace", "__proto__", "extra"), fc.uint8Array({ maxLength: 50 }));
  const immutable = Buffer.from([5 << 3, 1]);
  const property = fc.property(fc.uniqueArray(datum, { selector: ([name]) => name }), (data) => {
    const rewritten = secretWithout(storedSecret(data, immutable), key, ["token"]);
    expect(decrypted(rewritten)).toEqual(storedSecret(data.filter(([name]) => name !== "token")));
    expect(readStoredObject(rewritten, key)).toMatchObject({ type: "some/type", metadata: { name: "ci-token" } });
    expect(readStoredObject(rewritten, Buffer.alloc(32).toString("base64"))).toBeUndefined();
  });
  await fc.assert(property, seeded);
});

it("does the same to one that is stored as JSON", () => {
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "one" }, data: { kept: "YQ==" } };
  const value = Buffer.from(JSON.stringify({ ...secret, immutable: true, data: { ...secret.data, token: "Yg==" } }));
  expect(JSON.parse(decrypted(secretWithout(value, key, ["token"])).toString())).toEqual(secret);
});

it("reads a custom resource whatever its fields hold, and takes other bytes for no object", async () => {
  const widget = { apiVersion: "example.test/v1", kind: "Widget", metadata: { name: "one" } };
  const property = fc.property(fc.jsonValue(), fc.uint8Array(), (odd, bytes) => {
    const value = Buffer.from(JSON.stringify({ ...widget, type: odd, subjects: odd, roleRef: odd, rules: odd }));
    expect(readStoredObject(value, key)).toMatchObject(widget);
    for (const mark of ["", "k8s\0", encryptedMark])
      expect(readStoredObject(Buffer.concat([Buffer.from(mark), bytes]), key)).toBeUndefined();
  });
  await fc.assert(property, seeded);
});
