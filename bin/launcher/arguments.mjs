const optionsWithValue = ["-o", "--output", "--org"];

/**
 * Whether this command line starts the platform, and so needs the portal built.
 * @param {string[]} args
 * @returns {boolean}
 */
export function startsPlatform(args) {
  const [command, subcommand] = args.filter(
    (arg, index) => !arg.startsWith("-") && !optionsWithValue.includes(args[index - 1] ?? ""),
  );
  const starts = command === "up" || (command === "platform" && subcommand === "restore");
  return starts && !args.includes("--help") && !args.includes("-h");
}
