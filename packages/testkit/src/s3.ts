import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheDir, installPrefix, loopback, pins } from "@airfield/local";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { eventually } from "./eventually.ts";
import { freePort, removeFolder, scratchFolder } from "./scratch.ts";
import { type TestService, testService } from "./service.ts";

export interface TestS3 extends TestService {
  access: { endpoint: string; region: string; accessKeyId: string; secretAccessKey: string };
  bucket: string;
  client: S3Client;
  close(): Promise<void>;
}

const seaweed = {
  title: "SeaweedFS",
  dir: join(cacheDir(), `seaweedfs-${pins.tests.seaweedfs}`),
  packages: { seaweedfs: pins.tests.seaweedfs },
};

/** SeaweedFS on loopback, with one empty bucket. */
export async function startS3(): Promise<TestS3> {
  await installPrefix(seaweed, () => {});
  const dir = scratchFolder("s3");
  const credentials = { accessKeyId: "airfield", secretAccessKey: randomBytes(16).toString("hex") };
  const identity = {
    name: "airfield",
    credentials: [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }],
    actions: ["Admin", "Read", "Write", "List"],
  };
  writeFileSync(join(dir, "s3.json"), JSON.stringify({ identities: [identity] }));
  const ports: Record<string, number> = {};
  for (const part of ["master", "volume", "filer", "s3"]) {
    ports[`${part}.port`] = await freePort();
    ports[`${part}.port.grpc`] = await freePort();
  }
  const flags = {
    ...ports,
    dir,
    ip: loopback,
    "ip.bind": loopback,
    "master.telemetry": false,
    "master.peers": "none",
    "master.volumeSizeLimitMB": 64,
    "volume.max": 32,
    s3: true,
    "s3.config": join(dir, "s3.json"),
    "s3.port.iceberg": 0,
    "filer.localSocket": join(dir, "filer.sock"),
    "s3.localSocket": join(dir, "s3.sock"),
  };
  const args = ["server", ...Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`)];
  const access = { endpoint: `http://${loopback}:${ports["s3.port"]}`, region: "us-east-1", ...credentials };
  const { endpoint, region } = access;
  const client = new S3Client({ endpoint, region, credentials, forcePathStyle: true, defaultsMode: "standard" });
  const program = { command: join(seaweed.dir, "bin/weed"), args, env: { HOME: dir }, cwd: dir };
  const service = testService(program, () => fetch(endpoint).then((response) => response.body?.cancel()));
  await service.start();
  const bucket = "backups";
  await eventually(() => client.send(new CreateBucketCommand({ Bucket: bucket })));
  // It answers before it has a volume to write to.
  await eventually(() => client.send(new PutObjectCommand({ Bucket: bucket, Key: "ready", Body: "ready" })));
  return {
    ...service,
    access,
    bucket,
    client,
    async close() {
      client.destroy();
      await service.stop();
      removeFolder(dir);
    },
  };
}
