import { type AirfieldError, isAirfieldError } from "@airfield/domain";
import { readBundle, readManifests, readValues } from "@airfield/manifest";
import { importAuthority } from "@airfield/pki";

/** What can take a second over one file. */
const readers = { readManifests, readBundle, readValues, importAuthority };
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
