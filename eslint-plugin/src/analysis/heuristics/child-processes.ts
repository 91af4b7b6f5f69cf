import { anyOf } from "./spelling.ts";

// What a command line, or the function that runs it, says about a child's output.

/** Another agent, or a part of the same system: `run claude`, `worker js`, but not `ls`. */
export const AGENT_PROCESS = anyOf("\\w*agents? claude codex gemini llm workers? container sandbox planner executor");

/** A command whose format is settled, whatever its arguments name: `npm list my agent`, `ps`, but not `npm run agent`. */
export const SETTLED_TOOL =
  /^((npm|pnpm|yarn|git|gh) (ls|list|view|info|outdated|log|status|api|pr|issue)|(docker|podman|kubectl) (inspect|ps|images|get)|ps|which|pgrep|lsof|secret tool|plutil|ffprobe|exiftool|security find|defaults read)( |$)/;

/** A function that only asks a program about itself: `get version`, `is installed`, but not `run task`. */
export const PROBES_PROGRAM = /usage|version|install|availab|probe/;

/** A command that runs a script of the project's own: `node sync js`, `process exec path job mjs`, but not `node v`. */
export const OWN_SCRIPT = /^(node|tsx|bun|deno|python3?|process exec path) .*\b([cm]?[jt]s|py)\b/;

/** A field of a message that holds no free text: `port`, `access_token`, but not `title`. */
export const PLAIN_FIELD = /^(port|pid|status|state|ready|type|version|code|ok|success|expires_in|\w*token)$/i;

/** A `TextDecoder` whose construction is out of sight: `decoder`, `textDecoder`, but not `jwt`. */
export const TEXT_DECODER = /decoder/i;

/** A function that may run a program to its end: `execFileSync`, `run`, but not `spawn`. */
export const MAY_RUN_PROGRAM = /^(exec|spawnSync|run)/;
