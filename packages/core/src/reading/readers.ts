import { type AirfieldError, isAirfieldError } from "@airfield/domain";
import { readBundle, readManifests, readValues } from "@airfield/manifest";
import { importAuthority } from "@airfield/pki";

/** Taking in a million values from the thread would hold up every request, and one text does not. */
function readBundleAsJson(manifest: string): { json: string; objectCount: number; warnings: string[] } {
  const { objects, warnings } = readBundle(manifest);
  return { json: JSON.stringify(objects), objectCount: objects.length, warnings };
}

/** What can take a second over one file. */
const readers = { readManifests, readBundleAsJson, readValues, importAuthority };
export type Readers = typeof readers;

export interface Question {
  reader: keyof Readers;
  inputs: unknown[];
}

export type Answer = { value: unknown } | { refusal: Pick<AirfieldError, "code" | "message" | "issues"> };

export function answer({ reader, inputs }: Question): Answer {
  try {
    return { value: Reflect.apply(readers[reader], undefined, inputs) };
  } catch (error) {
    if (!isAirfieldError(error)) throw error;
    // An Error would lose its own fields between threads.
    return { refusal: { code: error.code, message: error.message, issues: error.issues } };
  }
}
