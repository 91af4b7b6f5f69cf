import { Uri, workspace } from "vscode";
import { oneLine } from "../../eslint-plugin/src/server/markdown.ts";
import type { Progress } from "../../eslint-plugin/src/server/protocol.ts";

/** The user's text for a label, in which VS Code would draw `$(name)` as an icon. */
export const plain = (text: string): string => oneLine(text).replaceAll("$(", "$ (");

export const nameOf = (uri: string): string => workspace.asRelativePath(Uri.parse(uri));

export const describeProgress = ({ done, total }: Progress): string =>
  total > 0 ? `Checking the workspace: ${done} of ${total} files…` : "Checking the workspace…";
