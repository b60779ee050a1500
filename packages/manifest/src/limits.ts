export const maxManifestBytes = 1024 * 1024;
/** Counts each item of a list as a document. */
export const maxDocuments = 200;
export const maxDepth = 40;
/** Words, punctuation and line breaks. Each costs memory while a document is parsed. */
export const maxTokens = 400_000;
/** What a file may grow to once its aliases are expanded. */
export const maxValues = 100_000;
export const maxCharacters = 4 * maxManifestBytes;
/** Of one mapping or list in a file of clusters. A bundle's ConfigMap may have more. */
export const maxClusterEntries = 5000;
export const maxWarnings = 50;
