import { SDKS } from "../../catalog/all.ts";
import { callsIn } from "../handlers/callbacks.ts";
import type { Entry } from "../handlers/find.ts";
import { MAY_BE_FRESH, NAMES_KEY } from "../heuristics/keys.ts";
import { isEveryday } from "../operations/callees.ts";
import type { Operation } from "../operations/operation.ts";
import { operationsAt, operationsIn } from "../operations/reach.ts";
import { codeOf } from "../syntax/comments.ts";
import { argumentsOf, calleeOf, endOf, findAll, isCall, isFunction, variablesIn } from "../syntax/nodes.ts";
import type { CallNode } from "../syntax/nodes.ts";
import { bindingOf, writesTo } from "../syntax/scope.ts";
import { refTo, remembered, sourceOf, type Ref } from "../values/frame.ts";

const KEY_WORDS = SDKS.flatMap((sdk) => sdk.calls ?? []).flatMap(
  ({ key }) => key?.at.flatMap((slot) => /[a-z_]{4,}$/i.exec(slot)?.[0] ?? []) ?? [],
);
const TOO_COMMON = /^(name|identifier|workflowId)$/;
const NAMES_SLOT = new RegExp(
  [...new Set(KEY_WORDS.filter((word) => !TOO_COMMON.test(word))), "idempoten|paypal-request-id|guardEffect"].join("|"),
  "i",
);

const namesSlot = remembered(({ frame }: Ref): boolean => NAMES_SLOT.test(codeOf(frame.file)));

const namesKey = remembered(({ frame }: Ref): boolean => NAMES_KEY.test(codeOf(frame.file)));
const MAX_FILE_READ_WHOLE = 100_000;

/** A helper elsewhere in the file may fill the slot. A word such as `jobId`, or a bundle, is too weak a hint of that. */
export function mayNameKey(body: Ref): boolean {
  const { ast } = body.frame.file;
  if (!namesSlot(refTo(ast, body))) return false;
  return (
    (endOf(ast) < MAX_FILE_READ_WHOLE && namesKey(refTo(ast, body))) ||
    NAMES_SLOT.test(sourceOf(body)) ||
    callsHelperThatDoes(body)
  );
}

function callsHelperThatDoes({ node, frame }: Ref): boolean {
  return findAll(node, isCall).some((call) => {
    const callee = calleeOf(call);
    const binding = callee.type === "Identifier" ? bindingOf(frame.file, callee) : undefined;
    return binding?.scope === frame.file.ast && namesSlotItself({ node: binding.declaration, frame });
  });
}

const namesSlotItself = remembered((code: Ref): boolean => NAMES_SLOT.test(sourceOf(code)));

/** The operations whose key could be unstable. Most calls in most files cannot have one, and are not followed. */
export function operationsToCheck({ body, handler }: Entry): readonly Operation[] {
  if (body.node.type === "Program") return [];
  if (handler ?? mayNameKey(body)) return operationsIn(body);
  if (!MAY_BE_FRESH.test(sourceOf(body))) return [];
  // The slot is then in another file, so the value has to be passed there.
  const passesSource = (call: CallNode): boolean =>
    !isEveryday(call) && argumentsOf(call).some((value) => holdsSource(refTo(value, body), 0));
  return callsIn(body)
    .filter(passesSource)
    .flatMap((call) => operationsAt(refTo(call, body)));
}

const MAX_VARIABLES_BETWEEN = 3;

function holdsSource(value: Ref, depth: number): boolean {
  if (isFunction(value.node)) return false;
  if (MAY_BE_FRESH.test(sourceOf(value))) return true;
  const { file } = value.frame;
  return (
    depth < MAX_VARIABLES_BETWEEN &&
    variablesIn(value.node).some((id) => {
      const binding = bindingOf(file, id);
      if (!binding || binding.scope === file.ast) return false;
      const declared =
        binding.declaration.type === "VariableDeclarator"
          ? binding.declaration.init
          : binding.id.parent.type === "AssignmentPattern"
            ? binding.id.parent.right
            : null;
      return [declared ?? [], writesTo(file, binding).map((write) => write.value)]
        .flat()
        .some((node) => holdsSource(refTo(node, value), depth + 1));
    })
  );
}
