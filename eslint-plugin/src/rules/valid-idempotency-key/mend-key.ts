import { hasChangingBody } from "../../analysis/keys/changing-body.ts";
import { unstableIn } from "../../analysis/keys/instability.ts";
import { flawOfText, type InvalidKey } from "./invalid-keys.ts";
import { specimenOf } from "../../analysis/keys/key-text.ts";
import {
  accessPath,
  argumentsOf,
  contains,
  declaredName,
  functionAround,
  keyName,
  memberOn,
  offsetsOf,
  propertyNamed,
  variablesIn,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, isReassigned } from "../../analysis/syntax/scope.ts";
import { KEY_HEADER } from "../../catalog/http.ts";
import { ownerName } from "../../fixes/action-name.ts";
import { holds } from "../../fixes/edit/callback.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { propertyCode } from "../../fixes/edit/style.ts";
import { removeItem } from "../../fixes/edit/unused.ts";
import { isDeclaredAt, usesOfResult } from "../../fixes/edit/visible.ts";
import type { Description, Repair } from "../../fixes/fix.ts";
import { NEW_KEY } from "../no-incomplete-idempotency-key/complete-key.ts";
import { guardEffect } from "../../fixes/keys/guard-effect.ts";
import { callForKey, putKey } from "../../fixes/keys/put-key.ts";

export function mendKey(fault: InvalidKey): Repair {
  const { flaw, at, key } = fault;
  if (flaw.is === "changingBody" || flaw.is === "nowhere") return guardEffect(fault, { keyForms: [key.node] });
  return attempt(at.frame, (rewrite): Description => {
    need(at === key, "otherFile");
    if (flaw.is === "elsewhere" || flaw.is === "versioned") return moveKey(rewrite, fault);
    if (flaw.is === "off") return switchOn(rewrite, fault);
    rewrite.replace(key.node, hashed(rewrite, fault));
    return { title: "Hash the key into a form that the provider takes", unsafe: NEW_KEY };
  });
}

function hashed(rewrite: Rewrite, { key, slot, entry, operation }: InvalidKey): string {
  const limit = slot?.maxLength ?? Infinity;
  const options = limit < 36 ? `scope: null, maxLength: ${limit}` : "scope: null";
  const action = rewrite.string(`${ownerName(key, entry.handler)}: ${operation.label}`);
  return `${rewrite.imported("intentKey", key.node)}(${action}, ${rewrite.source(key.node)}, { ${options} })`;
}

/** Whether the key could be used as it is, once it is in its slot. */
function isSound(fault: InvalidKey): boolean {
  return unstableIn(fault.key, fault.entry.handler).length === 0 && !hasChangingBody(fault);
}

function switchOn(rewrite: Rewrite, fault: InvalidKey): Description {
  const { key, slot } = fault;
  const [object, name] = [key.node.parent?.parent, slot?.needs?.split(".").at(-1)];
  need(object && name && isSound(fault) && !propertyNamed(object, name), "unsoundKey");
  const specimen = specimenOf(key);
  if (specimen.length > (slot?.maxLength ?? Infinity)) rewrite.replace(key.node, hashed(rewrite, fault));
  rewrite.addEntry(object, `${name}: true`);
  return { title: `Set \`${name}\``, unsafe: SWALLOWS };
}

const SWALLOWS = "The key takes effect, so two requests with the same key count as one.";

function moveKey(rewrite: Rewrite, fault: InvalidKey): Description {
  const { key, slot, operation } = fault;
  const property = key.node.parent;
  const call = callForKey(operation);
  need(
    slot &&
      property?.type === "Property" &&
      property.parent.type === "ObjectExpression" &&
      key.frame === call.frame &&
      isSound(fault),
    "unsoundKey",
  );
  need(functionAround(property) === functionAround(call.node), "keyPlace");
  // The key is evaluated at the call from now on, so it must mean the same there.
  for (const id of variablesIn(key.node)) {
    const binding = bindingOf(rewrite.file, id);
    need(
      !binding ||
        (isDeclaredAt(rewrite.file, binding, call.node) &&
          (contains(call.node, id) || !isReassigned(rewrite.file, binding))),
      "keyPlace",
    );
  }
  const object = property.parent;
  const code = flawOfText(specimenOf(key), slot) ? hashed(rewrite, fault) : rewrite.source(key.node);
  const [index, ...members] = (slot.put ?? slot.at[0] ?? "").split(".");
  const name = members.at(-1);
  const isRightObject = slot.header
    ? KEY_HEADER.test(keyName(property) ?? "") && /-/.test(keyName(property) ?? "")
    : members.length === 1 && argumentsOf(call.node)[Number(index)] === object;
  if (isRightObject && name) {
    rewrite.replaceRange(...offsetsOf(property), propertyCode(name, code, rewrite.style));
  } else {
    // Metadata is there to be read later, so it stays, and then its value must be safe to evaluate twice.
    if (declaredName(object) === "metadata") need(!holds(key.node, /^(Call|New|Await)Expression$/), "keyPlace");
    else {
      need(!isReadLater(rewrite, object, keyName(property)), "keyPlace");
      const { start, end } = removeItem(rewrite.file, property, object.properties);
      if (object.properties.length > 1) rewrite.replaceRange(start, end, "");
      else rewrite.replaceRange(...offsetsOf(object), "{}");
    }
    putKey(rewrite, operation, slot, code);
  }
  return { title: "Move the key to where the provider reads it", unsafe: SWALLOWS };
}

const isReadLater = ({ file }: Rewrite, object: Node, name: string | undefined): boolean =>
  usesOfResult(file, object).some((use) => use !== object && accessPath(memberOn(use) ?? use)?.names[1] === name);
