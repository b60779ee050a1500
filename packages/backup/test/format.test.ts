import { createHash, randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import type { StoredEntry } from "@airfield/domain";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { BackupDamaged, BackupWriter, newBackupKey, readBackup } from "../src/index.ts";

const key = Buffer.alloc(32, 7).toString("base64");
const manifest = {
  backupId: "b1",
  clusterId: "c1",
  clusterName: "shop",
  createdAt: "2026-01-01T00:00:00.000Z",
  revision: 12,
  spec: { version: "1.34.3" },
  keys: [{ name: "encryption-key", publicPart: "", secret: "the cluster's own secret" }],
};

const leaseId = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).filter((id) => id !== 0n);
const entry = fc.record({
  key: fc.uint8Array({ maxLength: 40 }),
  value: fc.uint8Array({ maxLength: 200 }),
  lease: fc.option(fc.record({ id: leaseId.map(String), seconds: fc.integer({ min: 1, max: 2 ** 31 }) })),
});
const somePages = fc.array(fc.array(entry, { maxLength: 6 }), { maxLength: 4 });

async function write(pages: StoredEntry[][]) {
  const writer = new BackupWriter({ key, sealedKey: "sealed", manifest, pages: Readable.from(pages) });
  return { file: Buffer.concat(await Array.fromAsync(writer)), ...writer.result() };
}

function read(file: Buffer, { chunk = 1 << 20, ...access }: { chunk?: number; key?(): string; sha256?: string } = {}) {
  const chunks = Array.from({ length: Math.ceil(file.length / chunk) }, (_, n) =>
    file.subarray(n * chunk, (n + 1) * chunk),
  );
  return readBackup(Readable.from(chunks), { key: () => key, ...access }, async (backup) => ({
    manifest: backup.manifest,
    entries: (await Array.fromAsync(backup.pages)).flat(),
  }));
}

function comparable(entries: readonly StoredEntry[]) {
  const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
  return entries.map(({ key, value, lease }) => [hex(key), hex(value), lease?.id, lease?.seconds]);
}

function framesOf(file: Buffer): Buffer[] {
  const parts = [file.subarray(0, 20 + file.readUInt16BE(18))];
  for (let at = parts[0].length; at < file.length; at += parts.at(-1).length) {
    parts.push(file.subarray(at, at + 5 + file.readUInt32BE(at + 1) + 16));
  }
  return parts;
}

const large = () => [0, 1, 2].map((n) => [{ key: Buffer.from(`k${n}`), value: randomBytes(1_100_000), lease: null }]);

describe("a backup file", () => {
  it("gives back what was written, however the stream is cut up", async () => {
    const property = fc.asyncProperty(somePages, fc.integer({ min: 1, max: 300 }), async (pages, chunk) => {
      const { file, sha256, objects, fileBytes } = await write(pages);
      const back = await read(file, { chunk, sha256 });
      expect(back.manifest).toEqual(manifest);
      expect(comparable(back.entries)).toEqual(comparable(pages.flat()));
      expect([objects, fileBytes]).toEqual([pages.flat().length, file.length]);
      expect(sha256).toBe(createHash("sha256").update(file).digest("hex"));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("is refused with any one bit changed, even without its checksum", async () => {
    const property = fc.asyncProperty(somePages, fc.nat(), fc.nat(7), async (pages, place, bit) => {
      const { file } = await write(pages);
      file[place % file.length] ^= 1 << bit;
      await expect(read(file)).rejects.toThrow(BackupDamaged);
    });
    await fc.assert(property, { seed: 2, numRuns: 200 });
  });

  it("is refused when cut short at any length", async () => {
    const { file } = await write((await fc.sample(somePages, { seed: 3, numRuns: 5 })).flat().slice(0, 2));
    for (let length = 0; length < file.length; length++) {
      await expect(read(file.subarray(0, length))).rejects.toThrow("it is cut short");
    }
  });

  it("is refused with a frame dropped, doubled or moved, or with anything added", async () => {
    const pages = large();
    const { file } = await write(pages);
    expect((await read(file)).entries.map(({ value }, n) => pages[n][0].value.equals(value))).toEqual([
      true,
      true,
      true,
    ]);
    const [header, first, a, b, c, last] = framesOf(file);
    for (const frames of [
      [a, c, last],
      [a, b, last],
      [a, b, b, c, last],
      [b, a, c, last],
      [a, b, c],
      [a, b, c, last, Buffer.of(0)],
    ]) {
      await expect(read(Buffer.concat([header, first, ...frames]))).rejects.toThrow(BackupDamaged);
    }
  });

  it("says why it is refused", async () => {
    const { file } = await write([]);
    await expect(read(file, { key: newBackupKey })).rejects.toThrow("the key is another backup's");
    await expect(read(file, { sha256: "0".repeat(64) })).rejects.toThrow("its checksum differs");
    await expect(read(Buffer.from("apiVersion: v1\nkind: List\nitems: []\n"))).rejects.toThrow(
      "does not begin as a backup",
    );
    file.writeUInt16BE(2, 16);
    await expect(read(file)).rejects.toThrow("it claims format 2, and this Airfield reads only format 1");
  });

  it("is compressed, and shows no name, key or value", async () => {
    const value = Buffer.from("hunter2 ".repeat(50_000));
    const { file } = await write([[{ key: Buffer.from("secrets/default/login"), value, lease: null }]]);
    expect(file.length).toBeLessThan(value.length / 100);
    for (const text of ["hunter2", "login", "shop", "own secret"]) expect(file.includes(text)).toBe(false);
  });

  it("is written as its data arrives", async () => {
    let taken = 0;
    async function* endless() {
      for (;;) yield [{ key: Buffer.from(`k${taken++}`), value: Buffer.alloc(1_100_000), lease: null }];
    }
    let parts = 0;
    for await (const _ of new BackupWriter({ key, sealedKey: "", manifest, pages: endless() })) if (++parts > 30) break;
    expect(taken).toBeLessThan(15);
  });

  it("of format 1 stays readable", async () => {
    const written = [
      "QUlSRklFTEQtQkFDS1VQCgABAAZzZWFsZWQBAAAAsUlti0/72k7t4UWCTOQbAjK+GsyResW6mb255S0bE3CuqCv7vE/knXuUsPg/",
      "xbYKXo7wEcQfHL7GiaBqKF3b2CTMlx6VfponGVvQnp0EgRN0vjAAfdQ74PA3jbovk4sBOVFfP/LtDaLEAd47Wj1IZHQu2koHWAQj",
      "FldKgJkZaFED9xWtSB2ZZOTFmC+jhI5JfISmCeqS5NDjQ5+rnjMgXxQXuF02Qa6PtrmCU57M8QzCX4CDPxMv+QSMV0a5vIKpoWoC",
      "AAAAHxj9lp00CFMHLbt1Ql/5dH6V/A+ZLrrCDD+MkBbhJ5wGHkxiHa9g/BOW3blG8cNEAwAAACTZ3pve4RBuZMG1Mr6rb05lPCqY",
      "RujJsTj/E5Yd3jSjUth9fLWVgZ4xa+212T14J/KAHig0",
    ];
    const { entries, manifest: found } = await read(Buffer.from(written.join(""), "base64"));
    expect(found).toEqual(manifest);
    expect(comparable(entries)).toEqual([["61", "62", "-5", 60]]);
  });
});
