import { reportError } from "./frame/index.ts";
import { createProgram } from "./program.ts";

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") process.exit();
  process.stderr.write(`error: The result could not be written: ${error.message}\n`);
  process.exit(1);
});
// Progress that nobody reads is no reason to stop the work.
process.stderr.on("error", () => undefined);

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = await reportError(error);
}
