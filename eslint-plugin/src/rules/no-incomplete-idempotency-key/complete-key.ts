import { mentionsOfVariable } from "../../fixes/edit/visible.ts";
import type { IncompleteKey } from "./incomplete-keys.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  closest,
  contains,
  functionAround,
  isCall,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { unsafeBecause, type Description, type Repair } from "../../fixes/fix.ts";
import { intentAt, keyCode, paramEntries, type Intent } from "../../fixes/keys/intent.ts";

export const NEW_KEY =
  "The key changes, so a request that was first sent with the old key acts again when it is retried.";

const TITLE = "Add the missing parameters to the key";

export function completeKey(fault: IncompleteKey): Repair {
  const { key, guard, operation, parts, at } = fault;
  return attempt(at.frame, (rewrite) => {
    if (guard) {
      need(
        at === key && key.frame === fault.entry.body.frame && functionAround(key.node) === functionAround(guard.node),
        "sharedKey",
      );
      return addParams(rewrite, key.node, intentAt(rewrite, key, fault, { isForGood: true, isGuarded: true }));
    }
    // Another caller may hand the same helper a key that is complete.
    need(
      key.frame === fault.entry.body.frame &&
        key.frame === operation.call.frame &&
        at === key &&
        functionAround(key.node) === functionAround(operation.call.node),
      "sharedKey",
    );
    // A key in options that other calls share cannot cover one call's parameters.
    const holder = closest(key.node, ({ type }) => type === "VariableDeclarator", functionAround(key.node));
    need(contains(operation.call.node, key.node) || (holder && isUsedOnce(rewrite, holder)), "sharedKey");
    const old = unwrap(key.node);
    const isOurs = isCall(old) && calleeName(old) === "intentKey";
    // The old key held for good, and a scope would let the same action through again.
    const intent = intentAt(rewrite, key, fault, { keyForms: [key.node], isForGood: isOurs || parts.length > 0 });
    // A key that holds what is read again would stop nothing, and one without it may still be incomplete.
    need(!intent.leavesOutRead, "readAgain");
    const isTakenApart = /^(Literal|TemplateLiteral|BinaryExpression)$/.test(old.type);
    const own = isTakenApart
      ? []
      : [{ names: [accessPath(old)?.names.at(-1) ?? "key"], code: rewrite.source(key.node) }];
    const [, params] = isOurs ? argumentsOf(old) : [];
    if (params?.type === "ObjectExpression") return addParams(rewrite, params, intent);
    rewrite.replace(key.node, keyCode(rewrite, { ...intent, ingredients: [...own, ...intent.ingredients] }, key));
    return { title: TITLE, ...unsafeBecause(NEW_KEY, ...intent.risks) };
  });
}

function addParams(rewrite: Rewrite, params: Node, { ingredients, leavesOutRead }: Intent): Description {
  need(params.type === "ObjectExpression", "unseenOptions");
  need(!leavesOutRead, "readAgain");
  const added = ingredients.filter(
    ({ code }) => !params.properties.some((entry) => rewrite.source(entry).endsWith(code)),
  );
  need(added.length > 0, "nothingToAdd");
  rewrite.addEntry(params, paramEntries(rewrite, added).join(", "));
  return { title: TITLE, unsafe: NEW_KEY };
}

const isUsedOnce = ({ file }: Rewrite, declarator: Node): boolean =>
  declarator.type === "VariableDeclarator" && mentionsOfVariable(file, declarator.id).length === 1;
