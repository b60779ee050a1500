const optionsWithValue = ["-o", "--output", "--org"];

/**
 * Whether this command line starts the platform, and so needs the portal built.
 * @param {string[]} args
 * @returns {boolean}
 */
export function startsPlatform(args) {
  const command = args.find((arg, index) => !arg.startsWith("-") && !optionsWithValue.includes(args[index - 1] ?? ""));
  return command === "up" && !args.includes("--help") && !args.includes("-h");
}
