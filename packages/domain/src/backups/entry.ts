/** One object of a cluster, apart from where it is stored. */
export interface StoredEntry {
  /** Without the placement's prefix. */
  key: Uint8Array;
  value: Uint8Array;
  /** For what expires, such as an Event. Entries with one `id` share a lease. */
  lease: { id: string; seconds: number } | null;
}

/** Entries in order of key, a few at a time. */
export type EntryPages = AsyncIterable<readonly StoredEntry[]>;
