import { bundleLimits, mebibyte, uploadLimits } from "@airfield/domain";

export interface Limits {
  bytes: number;
  /** Counts each item of a list as a document. */
  documents: number;
  /** With the empty ones, of which Helm prints one for each template that makes nothing. */
  parts: number;
  depth: number;
  /** Words, punctuation and line breaks. */
  tokens: number;
  /** Of one mapping or list. */
  entries: number;
  /** What a file may grow to once its aliases are expanded. */
  values: number;
  characters: number;
}

export const maxManifestBytes = mebibyte;

export const clusterFileLimits: Limits = {
  bytes: maxManifestBytes,
  documents: 200,
  parts: 200,
  depth: 40,
  tokens: 400_000,
  entries: 5000,
  values: 100_000,
  characters: 4 * mebibyte,
};

/** Generated CRDs are 40 deep. 16 MiB of short lines have two million values, and eight million tokens. */
export const bundleFileLimits: Limits = {
  bytes: uploadLimits.manifestBytes,
  documents: bundleLimits.objects,
  parts: 5 * bundleLimits.objects,
  depth: 100,
  tokens: 12_000_000,
  entries: 100_000,
  values: 3_000_000,
  characters: 2 * uploadLimits.manifestBytes,
};

export const valuesFileLimits: Limits = {
  ...clusterFileLimits,
  bytes: uploadLimits.valuesBytes,
  entries: bundleFileLimits.entries,
};

/** Aliases may add to a file no more than they may to a cluster's, so that a small one is always quick to read. */
export function limitsForLength(limits: Limits, length: number): Limits {
  const values = Math.min(limits.values, clusterFileLimits.values + Math.ceil(length / 2));
  return { ...limits, values, characters: Math.min(limits.characters, clusterFileLimits.characters + length) };
}

/** Each takes 300 bytes while its document is parsed. A List of 16 MiB of CRDs has 1,600,000. */
export const maxDocumentTokens = 2_000_000;
export const maxLines = 2_000_000;
export const maxWarnings = 50;
