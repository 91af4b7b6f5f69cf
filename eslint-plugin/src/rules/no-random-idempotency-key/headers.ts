import { HOLDS_HEADERS, NAMES_KEY } from "../../analysis/heuristics/keys.ts";
import { codeOf } from "../../analysis/syntax/comments.ts";
import { conditionsOn } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  declaredName,
  functionAround,
  keyName,
  memberName,
  spells,
  stringOf,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import type { Frame } from "../../analysis/values/frame.ts";
import { KEY_HEADER, UNMISTAKABLE_KEY_HEADER } from "../../catalog/http.ts";

/** The values of idempotency headers, whatever client sends them. */
export function keyHeadersIn({ file }: Frame): Node[] {
  if (!/idempoten|paypal-request-id/i.test(codeOf(file))) return [];
  const { objects, assignments, calls } = indexOf(file);
  const isHeader = (name: string | undefined, holder: string | undefined): boolean =>
    (HOLDS_HEADERS.test(holder ?? "") ? KEY_HEADER : UNMISTAKABLE_KEY_HEADER).test(name ?? "");
  return [
    ...objects.flatMap((object) =>
      object.properties.flatMap((entry) =>
        entry.type === "Property" && isHeader(keyName(entry), declaredName(object)) ? entry.value : [],
      ),
    ),
    // An interceptor that fills the header only when it is missing keeps the key across the client's retries.
    ...assignments.flatMap((assignment) => {
      const { left, right, operator } = assignment;
      const isFilled =
        left.type === "MemberExpression" && isHeader(memberName(left), accessPath(left.object)?.names.at(-1));
      const keepsOld = (): boolean =>
        conditionsOn(assignment, functionAround(assignment) ?? file.ast).some(({ test }) => spells(test, NAMES_KEY));
      return isFilled && operator === "=" && !keepsOld() ? right : [];
    }),
    ...calls.flatMap((call) => {
      const [name, value] = argumentsOf(call);
      return value && /^(set|append)$/.test(calleeName(call) ?? "") && isHeader(stringOf(name), undefined) ? value : [];
    }),
  ];
}
