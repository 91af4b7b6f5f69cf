#!/usr/bin/env node
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { PRESETS } from "../check/presets.ts";
import { packageRoot, version } from "../package-info.ts";
import { ConfigError } from "../project/config-error.ts";
import { FORMATS, check } from "./check.ts";
import { EXIT_WRONG_USE, UsageError } from "./exit.ts";
import { STORE_KINDS } from "./init-store/wiring.ts";
import { printable } from "./terminal.ts";

// In a run of seconds, Node 20 spends more on optimising the analysis, again for each new kind of node, than it gains.
// The language server runs for hours.
const isServer = process.argv[2] === "lsp";
if (process.versions.node.startsWith("20.") && !isServer)
  for (const flag of ["--no-turbo-inlining", "--interrupt-budget=300000"]) setFlagsFromString(flag);
// Most trees die young, if there is room for that from the start.
setFlagsFromString("--semi-space-growth-factor=16");
// By default, the heap grows to four times what is in use, and dropped trees fill it.
if (!isServer) setFlagsFromString("--heap-growing-percent=40");
// Some trees are kept and most are not, so V8 would allocate them all as old, and recompile at each change of mind.
setFlagsFromString("--no-allocation-site-pretenuring");

const PATHS = ["[paths...]", "files and folders (default: the current folder)"] as const;

const HELP = `
Examples:
  surefoot check                   report the faults below the current folder
  surefoot check --since main      report what this branch adds and mends
  surefoot check --format sarif    write a report for code scanning
  surefoot fix --unsafe --dry-run  show every repair as a diff
  surefoot baseline                from now on, let only new findings fail
  surefoot check --help            list a command's options

Files:
  surefoot.config.json             levels, ignores, your own tools and effects
  surefoot.baseline.jsonl          the accepted findings

Environment:
  NO_COLOR, FORCE_COLOR            turn colour off or on
  XDG_CACHE_HOME                   where the cache is kept (default: ~/.cache)

Exit status: 0 clean, 1 errors found, 2 wrong use or bad configuration.
The manual is in ${join(packageRoot, "docs")}.`;

function presetOption(): Option {
  return new Option("--preset <name>", "strict makes every rule an error, and reports more")
    .choices(PRESETS)
    .default("recommended");
}

function parseLimit(value: string): number {
  if (!/^(?:\d+|-1)$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return value === "-1" ? Infinity : Number(value); // -1 as in ESLint.
}

function parseThreads(value: string): number {
  if (!/^\d\d?$/.test(value) || Number(value) === 0) throw new InvalidArgumentError("It must be from 1 to 99.");
  return Number(value);
}

const program = new Command("surefoot")
  .description(
    "Finds where an AI agent's code can act twice, act on stale facts or misreport what it did, and repairs it.",
  )
  .version(version)
  .addHelpText("after", HELP)
  .showHelpAfterError("`surefoot --help` lists the commands and `surefoot COMMAND --help` their options.")
  .exitOverride();

program
  .command("check")
  .description("report the faults in files and folders")
  .argument(...PATHS)
  .addOption(presetOption())
  .addOption(new Option("--format <name>", "the form of the report").choices(Object.keys(FORMATS)).default("pretty"))
  .option("--since <ref>", "report only what has changed since this branch or commit")
  .option("--max-warnings <n>", "fail when there are more warnings than this", parseLimit)
  .option("--no-baseline", "also report the findings that the baseline holds")
  .option("--report-unused-disable-directives", "report comments that disable one of our rules for nothing")
  .option("--no-cache", "check every file anew, and keep nothing for the next run")
  .option("--threads <n>", "how many cores to use (default: as many as pay, up to six)", parseThreads)
  .action(async (paths, options) => void (process.exitCode = await check(paths, options)));

program
  .command("fix")
  .description("apply the preferred fix of each finding")
  .argument(...PATHS)
  .addOption(presetOption())
  .option("--rule <name>", "only this rule (may be repeated)", (name, names: string[] = []) => [...names, name])
  .option("--unsafe", "also apply fixes that could swallow or block a wanted action")
  .option("--incomplete", "with --unsafe: also apply fixes whose scope, store or runtime you will add")
  .option("--dry-run", "print the diff and change nothing")
  .option("--no-baseline", "also fix the findings that the baseline holds")
  .action(async (paths, options) => void (process.exitCode = (await import("./fix.ts")).fix(paths, options)));

program
  .command("baseline")
  .description("accept today's findings, so that only new ones are reported")
  .argument(...PATHS)
  .addOption(presetOption())
  .option("--prune", "add nothing: only forget the findings that are gone, and resolve a merge conflict")
  .option("--migrate", "add nothing: prune, and write what an older baseline accepts in today's format")
  .action(
    async (paths, options) => void (process.exitCode = await (await import("./baseline.ts")).baseline(paths, options)),
  );

program
  .command("explain")
  .description("say what a rule reports, why, and how it is repaired")
  .argument("[rule]", "its name (default: list the rules)")
  .action(async (rule) => void (process.exitCode = (await import("./explain.ts")).explain(rule)));

program
  .command("tools")
  .description("list each tool's effects, and whether it is keyed, versioned and structured")
  .argument(...PATHS)
  .addOption(
    new Option("--format <name>", "the form of the list").choices(["pretty", "json", "markdown"]).default("pretty"),
  )
  .option("--since <ref>", "list only the tools and effects that have changed since this branch or commit")
  .action(async (paths, options) => void (process.exitCode = await (await import("./tools.ts")).tools(paths, options)));

program
  .command("init")
  .description("install the runtime that fixes import, choose its store, and set up the ESLint config")
  .option("--yes", "do not ask: take the best choice")
  .addOption(
    new Option("--store <kind>", "where the guards keep their records (default: what the project runs)").choices(
      STORE_KINDS,
    ),
  )
  .action(async (options) => void (process.exitCode = await (await import("./init.ts")).init(options)));

const unknown = program.command("unknown").description("list the effects whose outcome is unknown, and settle them");

function unknownCommand(name: string): Command {
  return unknown
    .command(name)
    .addOption(
      new Option("--postgres <url>", "the store's database (default: as the code configures it)").conflicts([
        "redis",
        "folder",
        "prefix",
      ]),
    )
    .addOption(new Option("--redis <url>", "the store's Redis server").conflicts(["folder", "table", "schema"]))
    .addOption(new Option("--folder <dir>", "the file store's folder").conflicts(["table", "schema", "prefix"]))
    .option("--table <name>", "as given to postgresStore")
    .option("--schema <name>", "as given to postgresStore")
    .option("--prefix <text>", "as given to redisStore, after the client's own keyPrefix")
    .configureOutput({ outputError: (text, write) => write(text.replace(/:\/\/\S*/g, "://…")) }); // It may quote a password.
}

unknownCommand("list")
  .description("show what each effect was, why its outcome is unknown, and when")
  .addOption(new Option("--format <name>", "the form of the list").choices(["pretty", "json"]).default("pretty"))
  .action(async (options) => void (process.exitCode = await (await import("./unknown.ts")).list(options)));

unknownCommand("settle")
  .description("record what you have found out about one")
  .argument("<key>", "as `unknown list` shows it")
  .addOption(new Option("--applied", "it happened: a repeat does nothing").conflicts("notApplied"))
  .addOption(new Option("--value <json>", "what a repeat returns").conflicts("notApplied"))
  .option("--not-applied", "it did not happen: it may run again")
  .action(async (key, options) => void (process.exitCode = await (await import("./unknown.ts")).settle(key, options)));

program
  .command("lsp")
  .description("run the language server, for an editor")
  .requiredOption("--stdio", "talk over standard input and output")
  .addOption(new Option("--clientProcessId <pid>").hideHelp()) // Editors add it, and the server's library reads it.
  .action(async () => (await import("../server/server.ts")).serve());

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_WRONG_USE;
  } else {
    const isExpected = error instanceof UsageError || error instanceof ConfigError;
    console.error(isExpected ? `error: ${printable(error.message)}` : error);
    process.exitCode = EXIT_WRONG_USE;
  }
}
