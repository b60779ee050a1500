import { randomBytes } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { eventually, removeFolder, scratchFolder, startPlatform } from "@airfield/testkit";
import { startS3, type TestS3 } from "@airfield/testkit/s3";
import { CreateMultipartUploadCommand, ListMultipartUploadsCommand, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openTarget } from "../src/index.ts";

const scratch = scratchFolder("backups");
const folder = join(scratch, "not yet made");
let s3: TestS3;

beforeAll(async () => {
  s3 = await startS3();
}, 300_000);
afterAll(async () => {
  removeFolder(scratch);
  await s3?.close();
});

async function inBucket(): Promise<string[]> {
  const where = { Bucket: s3.bucket, Prefix: "some/prefix/" };
  const { Contents = [] } = await s3.client.send(new ListObjectsV2Command(where));
  const { Uploads = [] } = await s3.client.send(new ListMultipartUploadsCommand(where));
  return [...Contents, ...Uploads].map(({ Key }) => Key.slice(where.Prefix.length));
}

describe.each([
  ["a folder", () => pathToFileURL(folder).href, async () => readdirSync(folder)],
  ["a bucket", () => `s3://${s3.bucket}/some/prefix`, inBucket],
])("%s", (_, location, contents) => {
  it("keeps a small file and one of several parts, until they are removed", async () => {
    const target = await openTarget(location(), s3.access);
    for (const count of [1, 12]) {
      const parts = Array.from({ length: count }, () => randomBytes(1_000_003));
      await target.put("one.backup", Readable.from(parts));
      expect(await contents()).toEqual(["one.backup"]);
      expect((await buffer(target.get("one.backup"))).equals(Buffer.concat(parts))).toBe(true);
      await target.remove("one.backup");
    }
    await target.remove("one.backup");
    expect(await contents()).toEqual([]);
    await expect(buffer(target.get("one.backup"))).rejects.toMatchObject({ name: "TargetError", missing: true });
    target.close();
  });

  it("keeps nothing of a file whose content fails halfway, and passes that failure on", async () => {
    const target = await openTarget(location(), s3.access);
    async function* failing() {
      for (let part = 0; part < 11; part++) yield randomBytes(1_000_000);
      throw new RangeError("the datastore went away");
    }
    await expect(target.put("two.backup", failing())).rejects.toThrow(RangeError);
    expect(await contents()).toEqual([]);
    target.close();
  });
});

it("removes the upload that a killed worker left in a bucket", async () => {
  await s3.client.send(new CreateMultipartUploadCommand({ Bucket: s3.bucket, Key: "some/prefix/cut.backup" }));
  expect(await inBucket()).toEqual(["cut.backup"]);
  await (await openTarget(`s3://${s3.bucket}/some/prefix/`, s3.access)).remove("cut.backup");
  expect(await inBucket()).toEqual([]);
});

it("names the kind of a failure, and nothing of the operator's", async () => {
  const target = await openTarget(`s3://${s3.bucket}`, { ...s3.access, secretAccessKey: "mistyped" });
  await expect(target.put("three.backup", Readable.from([Buffer.of(1)]))).rejects.toMatchObject({
    message: "Could not write the backup's file (SignatureDoesNotMatch).",
  });
});

it("keeps files in a folder private", async () => {
  const target = await openTarget(pathToFileURL(folder).href, s3.access);
  await target.put("four.backup", Readable.from([Buffer.of(1)]));
  expect([folder, join(folder, "four.backup")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  await target.remove("four.backup");
});

it("takes a cluster's backup to a bucket, restores it from there, and deletes it", async ({ onTestFinished }) => {
  const { api, etcd, close } = await startPlatform({
    settings: {
      AIRFIELD_BACKUP_URL: `s3://${s3.bucket}/some/prefix`,
      AIRFIELD_BACKUP_S3_ENDPOINT: s3.access.endpoint,
      AIRFIELD_BACKUP_S3_ACCESS_KEY_ID: s3.access.accessKeyId,
      AIRFIELD_BACKUP_S3_SECRET_ACCESS_KEY: s3.access.secretAccessKey,
    },
  });
  onTestFinished(close);
  const ref = { org: "default", name: "shop" };
  const status = async () => (await api.clusters.get.query(ref)).status;
  const etcdctl = async (verb, ...rest) =>
    (await etcd.etcdctl([verb, `${(await status()).datastore.prefix}key`, ...rest])).stdout;
  await api.clusters.create.mutate({ ...ref, asleep: true });
  await eventually(async () => (await status()).phase === "Sleeping");
  await etcdctl("put", "as it was");
  const backup = { org: ref.org, id: (await api.backups.create.mutate(ref)).id };
  await eventually(async () => expect(await api.backups.get.query(backup)).toMatchObject({ state: "completed" }));
  expect(await inBucket()).toEqual([expect.stringContaining(backup.id)]);

  await etcdctl("put", "wrecked");
  await api.backups.restore.mutate({ ...ref, backupId: backup.id });
  await eventually(async () => expect((await status()).transfer).toMatchObject({ phase: "succeeded" }));
  expect(await etcdctl("get", "--print-value-only")).toBe("as it was\n");
  const { undoBackupId } = (await status()).transfer;
  expect(await inBucket()).toContainEqual(expect.stringContaining(undoBackupId));
  for (const id of [backup.id, undoBackupId]) await api.backups.delete.mutate({ org: ref.org, id });
  await eventually(async () => expect(await inBucket()).toEqual([]));
});
