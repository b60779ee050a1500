import type { ProcessInput } from "../supervisor/index.ts";

/** How to run a service. Secrets go in `env` or in files: any user can read `args`. */
export type Program = Omit<ProcessInput, "name"> & { args: string[]; env: Record<string, string>; cwd: string };
