import { execFileSync } from "node:child_process";
import { folderWith, type Files } from "../project/folder.ts";

const SETTINGS = [
  "user.name=test",
  "user.email=test@example.com",
  "commit.gpgsign=false",
  "protocol.file.allow=always",
];

export const git = (cwd: string, ...args: string[]) =>
  execFileSync("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
    cwd,
    stdio: "pipe",
    encoding: "utf8",
  });

export function commit(folder: string) {
  git(folder, "add", "-A");
  git(folder, "commit", "--allow-empty", "-m", "Change");
}

/** A repository with these files on `main`, and a new branch checked out. */
export function branchOf(files: Files) {
  const folder = folderWith(files);
  git(folder, "init", "-b", "main");
  commit(folder);
  git(folder, "checkout", "-b", "work");
  return folder;
}
