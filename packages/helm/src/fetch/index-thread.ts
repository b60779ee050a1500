// Reads a repository's index, which can have tens of megabytes, and posts the part that a fetch needs.
import { parentPort, workerData } from "node:worker_threads";
import { FAILSAFE_SCHEMA, load } from "js-yaml";
import { z } from "zod";

const release = z.object({ version: z.string(), urls: z.array(z.string()).min(1), digest: z.string().optional() });
const index = z.object({ entries: z.record(z.string(), z.array(z.unknown())) });

export interface IndexQuestion {
  bytes: Uint8Array;
  name: string;
  /** Whether an index of just one chart gives that one, whatever its name. */
  orOnly: boolean;
}

export interface IndexPart {
  names: string[];
  name: string;
  releases: z.infer<typeof release>[];
}

const question: IndexQuestion = workerData;
// All is read as text, so that version 1.10 is not 1.1.
const { entries } = index.parse(load(new TextDecoder().decode(question.bytes), { schema: FAILSAFE_SCHEMA }));
const names = Object.keys(entries);
const name = question.orOnly && names.length === 1 ? String(names[0]) : question.name;
const releases = names.includes(name) ? entries[name]?.flatMap((entry) => release.safeParse(entry).data ?? []) : [];
parentPort?.postMessage({ names, name, releases: releases ?? [] } satisfies IndexPart);
