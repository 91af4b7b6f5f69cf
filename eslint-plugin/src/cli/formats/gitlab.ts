import type { Outcome } from "../outcome.ts";
import { printableJson } from "../terminal.ts";
import { fingerprintInRepository, pathInRepository } from "./repository.ts";

/** A Code Quality report, which GitLab shows in a merge request. */
export function formatGitlab({ reports }: Outcome): string {
  const issues = reports.flatMap(({ path, messages }) =>
    messages.map((message) => ({
      check_name: message.ruleId ?? "surefoot",
      description: message.message,
      severity: message.level === "error" ? "major" : "minor",
      fingerprint: fingerprintInRepository(path, message),
      location: { path: pathInRepository(path) ?? path, lines: { begin: message.line } },
    })),
  );
  return printableJson(issues);
}
