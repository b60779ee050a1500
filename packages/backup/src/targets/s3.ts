import { Readable } from "node:stream";
import { proxiedAgents } from "@airfield/settings";
import {
  AbortMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  ListMultipartUploadsCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { type BackupTarget, storing, TargetError } from "./target.ts";

export interface S3Access {
  /** Amazon's own when absent. */
  endpoint?: string | undefined;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
}

export function s3Target(Bucket: string, prefix: string, access: S3Access): BackupTarget {
  const { endpoint, region, accessKeyId, secretAccessKey } = access;
  const client = new S3Client({
    endpoint,
    region,
    followRegionRedirects: true,
    // Given outright, so that the SDK looks for none in files or at a metadata address.
    credentials: { accessKeyId, secretAccessKey },
    defaultsMode: "standard",
    ignoreConfiguredEndpointUrls: true,
    forcePathStyle: endpoint !== undefined,
    // Not every S3-compatible store knows the SDK's own checksums, and the format has its own.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: { connectionTimeout: 5000, socketTimeout: 30_000, ...proxiedAgents() },
  });
  const objectOf = (name: string): { Bucket: string; Key: string } => ({ Bucket, Key: prefix + name });

  return {
    put: (name, content) =>
      storing(content, async (bytes) => {
        const Body = Readable.from(bytes, { objectMode: false });
        await new Upload({ client, params: { ...objectOf(name), Body }, queueSize: 2 }).done();
      }),

    async *get(name) {
      try {
        yield* (await client.send(new GetObjectCommand(objectOf(name)))).Body as Readable;
      } catch (error) {
        throw new TargetError("read", error);
      }
    },

    async remove(name) {
      const object = objectOf(name);
      try {
        const { Uploads = [] } = await client.send(new ListMultipartUploadsCommand({ Bucket, Prefix: object.Key }));
        for (const { UploadId } of Uploads.filter(({ Key }) => Key === object.Key)) {
          await client.send(new AbortMultipartUploadCommand({ ...object, UploadId }));
        }
        await client.send(new DeleteObjectCommand(object));
      } catch (error) {
        throw new TargetError("remove", error);
      }
    },

    close: () => client.destroy(),
  };
}
