// Loaded into a service ahead of its own code. Answers each message with what is left after a full collection.
process.on("message", () => {
  globalThis.gc?.({ type: "major", execution: "sync", flavor: "last-resort" });
  const { heapUsed, external } = process.memoryUsage();
  process.send?.(heapUsed + external);
});
process.on("disconnect", () => process.exit(0));
