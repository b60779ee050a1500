import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "@airfield/local";

const known = ["FROM", "ARG", "RUN", "FROM", "COPY", "COPY", "WORKDIR", "ENV", "USER", "EXPOSE", "ENTRYPOINT", "CMD"];

/** What infra/Dockerfile asks for, so that a test can run the same without Docker. */
export function readDockerfile() {
  const lines = readFileSync(join(projectRoot, "infra/Dockerfile"), "utf8")
    .replace(/\\\n */g, "")
    .split("\n");
  const instructions = lines.filter((line) => /^[^#]/.test(line)).map((line) => line.split(/ (.*)/, 2));
  if (instructions.map(([name]) => name).join() !== known.join()) {
    throw new Error(`The tests assemble an image from exactly ${known.join(", ")}. Teach them what has changed.`);
  }
  // Where an instruction comes twice, this has the last.
  const given = Object.fromEntries(instructions);
  const helmCopy = instructions.find(([name]) => name === "COPY")[1];
  return {
    base: given.FROM,
    helm: { install: given.RUN, path: helmCopy.split(" ").at(-1) },
    /** Where the build's context, which is `dist`, ends up. */
    destination: /^\. (\S+)$/.exec(given.COPY)[1],
    workingDir: given.WORKDIR,
    env: Object.fromEntries(given.ENV.split(" ").map((pair) => pair.split("="))),
    user: given.USER,
    entrypoint: JSON.parse(given.ENTRYPOINT),
  };
}
