import { dirname, resolve } from "node:path";
import { realPath } from "../../project/paths.ts";
import { quote } from "../../rules/chain.ts";
import { checkFiles } from "../check-files.ts";
import type { RunOptions } from "../job.ts";
import type { Change } from "../outcome.ts";
import { isUnread, type FileReport, type Message } from "../report.ts";
import { withEarlier, type Earlier, type Fork } from "./earlier.ts";
import { pairUp, type Keyed } from "./pairs.ts";

interface Options extends RunOptions {
  /** Without what is gone, only few of the earlier files need a check. */
  readonly withGone: boolean;
}

type Compared = { reports: FileReport[]; change: Change };

/** Keeps in today's reports what a baseline written at the fork would not hold. They must have their `reach`. */
export async function findingsSince(fork: Fork, reports: readonly FileReport[], options: Options): Promise<Compared> {
  const reported = new Set(reports.filter(({ messages }) => messages.length > 0).map(({ path }) => realPath(path)));
  if (reported.size === 0 && !options.withGone)
    return {
      reports: reports.map((report) => ({ ...report, suppressed: [] })),
      change: { ref: fork.ref, gone: [], older: 0 },
    };
  for (const { path, suppressed } of reports) if (suppressed.length > 0) reported.add(realPath(path));

  return withEarlier(fork, async (earlier) => {
    const matters = (path: string): boolean => options.withGone || reported.has(path) || earlier.isChanged(path);
    const targets = earlier.targets.filter(({ realPath }) => matters(earlier.inWorkTree(realPath)));
    const run = await checkFiles(targets, { ...options, baseline: false, withReach: true, cache: false });
    const before = run.reports.map((report) => ({ ...report, path: earlier.inWorkTree(realPath(report.path)) }));
    return compare(fork.ref, reports, before, earlier);
  });
}

/** One effect of a finding. */
interface Part extends Keyed {
  readonly message: Message;
  readonly label: string | null;
}

const partsOf = (path: string, messages: readonly Message[]): Part[] =>
  messages.flatMap((message) =>
    (message.reach?.effects ?? [{ id: message.message, label: null }]).map(({ id, label }) => ({
      key: id,
      path,
      message,
      label,
    })),
  );

const handlersOf = ({ path, message }: Part): Keyed[] =>
  (message.reach?.handlers ?? []).map((handler) => ({
    key: handler.name,
    path: handler.file ? resolve(dirname(path), handler.file) : path,
  }));

function compare(ref: string, now: readonly FileReport[], before: readonly FileReport[], earlier: Earlier): Compared {
  const today = now.flatMap(({ path, messages, suppressed }) => {
    const all = [...messages, ...suppressed];
    return all.length > 0 ? partsOf(realPath(path), all) : [];
  });
  const then = before.flatMap(({ path, messages }) => partsOf(path, messages));
  const pairs = pairUp(today, then, earlier.isChanged);

  /** By finding, what is new in it. */
  const news = new Map<Message, Set<string>>();
  const known = new Set<Message>();
  for (const part of today) {
    const { message, path, label } = part;
    if (earlier.isIgnored(path)) continue;
    // An edit to a file that cannot be checked may have added anything.
    const old = message.isFatal && earlier.isChanged(path) ? undefined : pairs.get(part);
    const handlers = handlersOf(part);
    const kept = old && pairUp(handlers, handlersOf(old), earlier.isChanged);
    const added = kept
      ? handlers.flatMap((handler) => (kept.has(handler) ? [] : `${quote(handler.key)} leads here too`))
      : [`${quote(label ?? "")} is at stake too`];
    if (old) known.add(message);
    if (added.length > 0) news.set(message, new Set([...(news.get(message) ?? []), ...added]));
  }

  const onlyNew = (messages: readonly Message[]): Message[] =>
    messages.flatMap((message) => {
      const added = news.get(message);
      return !added ? [] : known.has(message) ? { ...message, news: [...added] } : message;
    });
  const reports = now.map((report) => ({
    ...report,
    messages: onlyNew(report.messages),
    suppressed: onlyNew(report.suppressed),
  }));

  const lasting = new Set([...pairs.values()].map(({ message }) => message));
  const unread = new Set(now.filter(isUnread).map(({ path }) => realPath(path)));
  const gone = before
    .filter(({ path }) => earlier.wasAskedAbout(path) && !unread.has(path) && !earlier.isIgnored(path))
    .map((report) => ({ ...report, messages: report.messages.filter((one) => !lasting.has(one) && !one.isFatal) }))
    .filter(({ messages }) => messages.length > 0);
  const older = now.flatMap(({ messages }) => messages).filter((message) => !news.has(message)).length;
  return { reports, change: { ref, gone, older } };
}
