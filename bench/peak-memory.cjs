// Preloaded into a measured process: writes its peak resident memory, in kilobytes, as it ends.
process.on("exit", () => {
  process
    .getBuiltinModule("node:fs")
    .writeFileSync(process.env.PEAK_MEMORY_FILE, String(process.resourceUsage().maxRSS));
});
