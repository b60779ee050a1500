import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Repositories } from "@airfield/db";
import {
  type BundleSource,
  bundleFileContext,
  type JsonObject,
  type Keyring,
  newId,
  type Sealer,
} from "@airfield/domain";
import { ParsedFiles } from "./parsed-files.ts";

interface Opener {
  store: Repositories;
  keyring: Keyring;
}

/** Gives the new file's id. Unless a revision or a release refers to it within minutes, it is removed. */
export async function storeBundleFile(
  { store, sealer }: { store: Repositories; sealer: Sealer },
  organizationId: string | null,
  content: string | Uint8Array,
): Promise<string> {
  const id = newId("f");
  const sealed = sealer.seal((await promisify(gzip)(content)).toString("base64"), bundleFileContext(id));
  await store.bundleFiles.insert({ id, organizationId, sealed, compressed: true, bytes: Buffer.byteLength(content) });
  return id;
}

export async function openBundleFile({ store, keyring }: Opener, id: string): Promise<Buffer> {
  const file = await store.bundleFiles.find(id);
  if (file === undefined) throw new Error(`There is no bundle file ${id}.`);
  const text = keyring.unseal(file.sealed, bundleFileContext(id));
  return file.compressed ? promisify(gunzip)(Buffer.from(text, "base64")) : Buffer.from(text);
}

const parsedFiles = new ParsedFiles();

/** A file that holds a list of objects. They must not be changed. */
export function openObjects(services: Opener, id: string): Promise<JsonObject[]> {
  return parsedFiles.objectsOf(id, () => openBundleFile(services, id));
}

/** A bundle of plain manifests. An object of a kind that has no namespace may name one, which is then ignored. */
export async function manifestObjects(services: Opener, { contentId, namespace }: BundleSource): Promise<JsonObject[]> {
  if (contentId === null) return [];
  const objects = await openObjects(services, contentId);
  if (namespace === null) return objects;
  return objects.map((object) => ({ ...object, metadata: { namespace, ...(object.metadata as JsonObject) } }));
}
