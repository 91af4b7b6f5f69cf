import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { findUp, pathBelow } from "../../project/paths.ts";
import type { Message } from "../report.ts";

// Code hosts name a file from the root of its repository, wherever the command is run.

let root: string | undefined;

export const repositoryRoot = (): string => {
  const git = root === undefined ? findUp(process.cwd(), [".git"]) : undefined;
  return (root ??= git ? dirname(git) : process.cwd());
};

export const pathInRepository = (path: string): string | undefined => pathBelow(repositoryRoot(), path);

/** Tells a message from all others in the repository, and stays the same when its code moves within the file. */
export function fingerprintInRepository(path: string, { id, message, line }: Message): string {
  const identity = [pathInRepository(path) ?? path, id ?? `${line} ${message}`];
  return createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 32);
}
