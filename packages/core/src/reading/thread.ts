import { parentPort } from "node:worker_threads";
import { answer, type Question } from "./readers.ts";

// The YAML parser looks for a debugging variable at each token, and the real environment is slow to ask.
Object.defineProperty(process, "env", { value: {} });

parentPort?.on("message", (question: Question) => parentPort?.postMessage(answer(question)));
