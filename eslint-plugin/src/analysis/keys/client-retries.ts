import { RETRY_PLUGINS } from "../../catalog/index.ts";
import { UNCLEAR_ENDINGS, truthOfFunction } from "../model/failure-tests.ts";
import { valuesIn } from "../operations/api.ts";
import { functionOf } from "../operations/callees.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { codeOf } from "../syntax/comments.ts";
import { indexOf } from "../syntax/file-index.ts";
import { argumentsOf, calleeName, receiverOf, spells, unwrap } from "../syntax/nodes.ts";
import { fileFrame, perFile, refTo, type Frame, type Ref } from "../values/frame.ts";
import { callsIn } from "../values/origin.ts";
import { calleesOf, resolve } from "../values/resolve.ts";
import { identityOf } from "../values/text.ts";
import type { Retry } from "./retry.ts";

// HTTP clients that are set up to send a POST again by themselves.

const namesPlugin = ({ file }: Frame): boolean => RETRY_PLUGINS.some((name) => codeOf(file).includes(name));

export const mayRetryInClient = perFile(
  (frame) => namesPlugin(frame) || /\bretry: \{[^}]*\bmethods\b/.test(codeOf(frame.file)),
);

export function retryInClient(operation: KnownOperation): Retry | undefined {
  if (operation.known.request?.method !== "POST") return undefined;
  const found = retryByOption(operation) ?? retryByPlugin(operation);
  return found && { ...found, around: operation.end, isInClient: true };
}

type Setting = Pick<Retry, "by" | "after">;

/** got and ky leave a POST alone unless it is listed. */
function retryByOption({ known: { api } }: KnownOperation): Setting | undefined {
  const [options] = valuesIn(api, ["1.retry", "create|extend:0.retry"]);
  const isOnAnyError = options && !spells(options.node, /^(errorCodes|shouldRetry|calculateDelay|0)$/);
  const [methods] = isOnAnyError ? valuesIn(api, ["1.retry.methods", "create|extend:0.retry.methods"]) : [];
  // A list of statuses leaves the retries after a broken connection as they are.
  const after = options && spells(options.node, /^statusCodes$/) ? "lost" : 500;
  return methods && spells(methods.node, /^post$/i) ? { by: methods, after } : undefined;
}

const setUpsIn = perFile((frame: Frame) =>
  (namesPlugin(frame) ? indexOf(frame.file).calls : [])
    .filter((node) => /retry|^default$/i.test(calleeName(node) ?? ""))
    .map((node) => ({ node, frame }))
    .filter((call) =>
      calleesOf(call).some((origin) => origin.kind === "package" && RETRY_PLUGINS.includes(origin.name)),
    ),
);

function retryByPlugin({ call, known: { api, sdk } }: KnownOperation): Setting | undefined {
  const client = receiverOf(call.node);
  if (!client || !sdk.retryPlugin) return undefined;
  const files = new Set([call, ...callsIn(api.path)].map(({ frame }) => frame.file));
  const setUp = [...files]
    .flatMap((file) => setUpsIn(fileFrame(call.frame.world, file)))
    .find((one) => {
      const [given] = argumentsOf(one.node);
      return given && identityOf(refTo(given, one)) === identityOf(refTo(unwrap(client), call));
    });
  const options = setUp && argumentsOf(setUp.node)[1];
  const after = setUp && endingRetriedWith(options && refTo(options, setUp), sdk.retryPlugin.condition);
  return after === undefined || !setUp ? undefined : { by: setUp, after };
}

function endingRetriedWith(options: Ref | undefined, option: string): Retry["after"] | undefined {
  const [condition] = options ? resolve(options, [option]) : [];
  if (!condition || condition.kind === "absent") return "lost";
  const test = functionOf(condition);
  return test && UNCLEAR_ENDINGS.find((ending) => truthOfFunction(test, ending) === true);
}
