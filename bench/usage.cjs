// Preloaded into a measured process: writes what it has used, on all its threads, as it ends.
process.on("exit", () => {
  process.getBuiltinModule("node:fs").writeFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage()));
});
