import type { Input } from "../../analysis/decisions/input.ts";
import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { canChange, variableNameOf } from "../../analysis/decisions/uses.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  contains,
  endOf,
  findAll,
  isCall,
  receiverOf,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import { isReassigned, variableHolding } from "../../analysis/syntax/scope.ts";
import { sourceOf } from "../../analysis/values/frame.ts";
import type { Dialect, TokenDialect } from "../../catalog/store-facts.ts";
import { ownerName } from "../action-name.ts";
import { addToArgument, extendObject } from "../edit/arguments.ts";
import { resultOf } from "../edit/result-of.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { propertyCode } from "../edit/style.ts";
import { isDeclaredAt } from "../edit/visible.ts";
import { isReadable } from "./columns.ts";
import { staleError, throwIfRefused } from "./conflict-check.ts";

/** Hands the read's token to the write, and says how a conflict then shows. */
type TokenWriter = (rewrite: Rewrite, decision: StaleDecision, input: Input) => { conflict: string; risk?: string };

/** The variable that holds the read's whole result, and still does at the write. */
function resultName({ file }: Rewrite, { site }: Input, write: KnownOperation): string {
  const result = variableHolding(file, site.end.node);
  need(result && isDeclaredAt(file, result, write.call.node) && !isReassigned(file, result), "resultOutOfReach");
  return result.id.name;
}

const s3: TokenWriter = (rewrite, { act: { site, operation } }, input) => {
  const { node: command } = operation.known.api.call;
  const [request] = argumentsOf(command);
  need(operation.does === "replace" && request && contains(site.call.node, command), "noPrecondition");
  extendObject(rewrite, request, `IfMatch: ${resultName(rewrite, input, operation)}.ETag`);
  return { conflict: "S3 throws an error with the status 412" };
};

const firestore: TokenWriter = (rewrite, { act: { operation } }, input) => {
  const [values, ...others] = argumentsOf(operation.call.node);
  need(calleeName(operation.call.node) === "update" && values && others.length === 0, "noPrecondition");
  rewrite.insert(endOf(values), `, { lastUpdateTime: ${resultName(rewrite, input, operation)}.updateTime }`);
  return { conflict: "Firestore throws an error with the code 9" };
};

/** A download gives no generation. One that is asked for first may be older than the content, but never newer. */
const cloudStorage: TokenWriter = (rewrite, { act: { operation } }, { site }) => {
  const [read, write] = [site.call.node, operation.call.node];
  const [file, statement] = [receiverOf(read), rewrite.statementRunning(read)];
  need(
    calleeName(read) === "download" && calleeName(write) === "save" && read.parent?.type === "AwaitExpression",
    "noPrecondition",
  );
  need(file && findAll(file, isCall).every((call) => /^(bucket|file)$/.test(calleeName(call) ?? "")), "noToken");
  need(statement.parent && contains(statement.parent, write) && !statement.parent.type.startsWith("Switch"), "noToken");
  need(statement.type !== "VariableDeclaration" || statement.declarations.length === 1, "noToken");
  const name = rewrite.freshName("generation", read);
  const pattern = `[{ ${propertyCode("generation", name, rewrite.style)} }]`;
  rewrite.addBefore(statement, `const ${pattern} = await ${rewrite.source(file)}.getMetadata()`);
  addToArgument(rewrite, operation.call, "1.preconditionOpts.ifGenerationMatch", name);
  return { conflict: "Cloud Storage throws an error with the code 412" };
};

/** The members of a pull request that change only with its head, or that GitHub itself checks when it merges. */
const COVERED_BY_SHA =
  /^(sha|ref|head|additions|deletions|changed_files|commits|diff_url|patch_url|state|draft|merged|mergeable)$/;

const github: TokenWriter = (rewrite, { act: { operation } }, input) => {
  const write = operation.call.node;
  const isMerge = calleeName(write) === "merge";
  // With a media type, the answer is the bare text.
  need((isMerge || operation.does === "replace") && !/mediaType|accept/i.test(sourceOf(input.site.call)), "noToken");
  const uses = input.uses.filter(canChange);
  need(
    !isMerge || uses.every(({ field = "", path }) => COVERED_BY_SHA.test(field) && !path.includes("base")),
    "noToken",
  );
  // A file's `data` has a type of several kinds. Where the code takes a member of it, it has told them apart.
  const [record] = uses.flatMap(({ node, path }) =>
    node?.type === "MemberExpression" && path.length === 2 && !/\bas\b/.test(rewrite.source(node)) ? node.object : [],
  );
  const isNamed = record && accessPath(record) && isReadable(rewrite, record, write);
  need(isNamed || isMerge, "noToken");
  const data = isNamed ? rewrite.source(record) : resultOf(rewrite, input.site.end.node, "pull", write, "data");
  addToArgument(rewrite, operation.call, "0.sha", `${data}${isMerge ? ".head" : ""}.sha`);
  return { conflict: "Octokit throws an error with the status 409" };
};

/** Many servers give no ETag, and ignore `If-Match`. So the file has to show that this one knows them. */
const KNOWS_ETAGS = /["'`](etag|if-(none-)?match)["'`]/i;

const http: TokenWriter = (rewrite, { act: { site, operation }, handler }, input) => {
  const [before, now] = [input.operation.known.request, operation.known.request];
  need(KNOWS_ETAGS.test(rewrite.file.text) && /^(PUT|PATCH|DELETE)$/.test(now?.method ?? ""), "noToken");
  need(before?.url && now?.url && sourceOf(before.url) === sourceOf(now.url), "noToken");
  const write = operation.end.node;
  const statement = rewrite.statementRunning(write);
  need(withWrappers(write).parent === statement || variableHolding(rewrite.file, write), "resultInUse");
  const [tag, action] = [rewrite.freshName("etag", write), ownerName(site.call, handler)];
  const noun = variableNameOf(input) ?? input.operation.label;
  rewrite.addBefore(
    statement,
    `const ${tag} = ${resultName(rewrite, input, operation)}.headers.get(${rewrite.string("ETag")})`,
  );
  // A weak tag never matches.
  rewrite.addBefore(
    statement,
    `if (!${tag} || ${tag}.startsWith(${rewrite.string("W/")})) throw new Error(${rewrite.string(`${input.operation.label} gave no strong ETag`)})`,
  );
  addToArgument(rewrite, operation.call, "1.headers.If-Match", tag);
  throwIfRefused(rewrite, operation, statement, staleError(rewrite, statement, action, noun));
  return {
    risk: "If the server gives no strong ETag for this URL, the write is never made.",
    conflict: "a `StaleDecisionError` is thrown",
  };
};

export const TOKEN_WRITERS: Readonly<Record<TokenDialect, TokenWriter>> = {
  s3,
  firestore,
  "cloud-storage": cloudStorage,
  github,
  http,
};

export const takesToken = (dialect: Dialect): dialect is TokenDialect => dialect in TOKEN_WRITERS;
