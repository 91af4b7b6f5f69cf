import { SDKS } from "../../catalog/all.ts";
import { byName } from "../../catalog/by-name.ts";
import type { Action, CallSpec, Sdk } from "../../catalog/types.ts";
import { UNIQUE_COLUMN } from "../heuristics/records.ts";
import { MONEY_URL } from "../heuristics/requests.ts";
import { linkedCalleesOf } from "../links/linked-callees.ts";
import { accessPath, argumentsOf, calleeOf, keyName, type CallNode, type Node } from "../syntax/nodes.ts";
import { refTo, remembered, type Ref } from "../values/frame.ts";
import { isCallStep, namesIn } from "../values/origin.ts";
import { constantString, resolve } from "../values/resolve.ts";
import { piecesOf, sketch } from "../values/text.ts";
import { apiCallsAt, dottedNames, linksAfter, tracedCalls, valuesIn, type ApiCall } from "./api.ts";
import { actionOf, requestOf, routeOf, type Request } from "./http.ts";
import { isNamed, ownApiCall, vocabularyAt } from "./own-names.ts";
import { statementOf, type Statement } from "./sql.ts";

/** One call by which the program reads, changes or waits for the world outside it. */
export interface Operation {
  readonly call: Ref<CallNode>;
  /** The last call of its chain, whose value is the result. */
  readonly end: Ref<CallNode>;
  /** Undefined for a request whose method only the caller knows. */
  readonly does: Action | undefined;
  /** How a message names it: `POST /refunds`, `UPDATE orders`, `refunds.create`. */
  readonly label: string;
  readonly movesMoney: boolean;
  /** Absent for a pause that is known only by its name. */
  readonly known?: Known;
}

export interface Known {
  readonly sdk: Sdk;
  readonly spec: CallSpec;
  readonly api: ApiCall;
  readonly request?: Request;
  readonly statement?: Statement;
}

export type KnownOperation = Operation & { readonly known: Known };

export const isKnown = (operation: Operation): operation is KnownOperation => operation.known !== undefined;

export const isWrite = (operation: Operation): operation is KnownOperation =>
  /^(create|update|replace|delete|send)$/.test(operation.does ?? "");
export const isRead = (operation: Operation): operation is KnownOperation => operation.does === "read";
export const isPause = ({ does }: Operation): boolean => /^(model|person|wait|work)$/.test(does ?? "");

export const isSynchronous = ({ known }: Operation): boolean =>
  known?.spec.synchronous === true || known?.statement?.isSynchronous === true;

export const isOnFile = ({ known }: Operation): boolean => known?.sdk.isFileSystem === true;

const DISTINCTIVE = SDKS.flatMap((sdk) => (sdk.calls ?? []).flatMap((spec) => (spec.distinctive ? { sdk, spec } : [])));
// A match that a slot confirms is the better evidence.
DISTINCTIVE.sort((a, b) => Number(a.spec.distinctive === true) - Number(b.spec.distinctive === true));
const ANY_DISTINCTIVE = new RegExp(DISTINCTIVE.map(({ spec }) => spec.match.source).join("|"));
const distinctiveFor = byName((dotted) =>
  ANY_DISTINCTIVE.test(dotted) ? DISTINCTIVE.filter(({ spec }) => spec.match.test(dotted)) : [],
);

/** The operation that this very call is, if the catalog knows it. */
export const operationOf = remembered((call: Ref<CallNode>): KnownOperation | undefined => {
  if (call.node.type === "NewExpression") return undefined;
  return (
    configuredOperation(call) ??
    firstOperation(call, apiCallsAt(call)) ??
    firstOperation(call, tracedCalls(call, linkedCalleesOf(call)))
  );
});

const fits = ({ match, when }: CallSpec, api: ApiCall): boolean =>
  match.test(api.dotted) && (!when || valuesIn(api, [when[0]]).some((value) => when[1].test(sketch(piecesOf(value)))));

function firstOperation(call: Ref<CallNode>, apis: readonly ApiCall[]): KnownOperation | undefined {
  for (const api of apis) {
    for (const sdk of api.sdks) {
      const spec = sdk.calls?.find((one) => fits(one, api));
      const operation = spec && (spec.onResult || !isOnResult(api, sdk)) && describe(call, { sdk, spec, api });
      if (operation) return operation;
    }
  }
  for (const api of apis) {
    for (const { sdk, spec } of distinctiveFor(api.dotted)) {
      if ((api.isTraced && spec.does !== "sql") || !fits(spec, api)) continue;
      if (typeof spec.distinctive === "string" && valuesIn(api, [spec.distinctive]).length === 0) continue;
      const operation = describe(call, { sdk, spec, api });
      if (operation) return operation;
    }
  }
  return undefined;
}

/** The operation that the user's configuration says this call is. */
export function configuredOperation(call: Ref<CallNode>): KnownOperation | undefined {
  const sdk = vocabularyAt(call);
  const spec = sdk?.calls.find(({ match }) => isNamed(call, match));
  return sdk && spec && describe(call, { sdk, spec, api: ownApiCall(call, sdk) });
}

/** Whether this is a method of what an earlier operation gave, like an array's `find` on the rows. */
function isOnResult({ path }: ApiCall, sdk: Sdk): boolean {
  return path.some((step, at) => {
    const before = isCallStep(step) ? dottedNames(namesIn(path.slice(0, at))) : "";
    const isClient = before === "" || before === "default" || before === sdk.makesCallableClient;
    return !isClient && sdk.calls?.some(({ match }) => match.test(before));
  });
}

const SQL_ACTIONS = { select: "read", insert: "create", update: "update", delete: "delete" } as const;

function describe(call: Ref<CallNode>, known: Known): KnownOperation | undefined {
  const { spec, api } = known;
  const end = linksAfter(call).at(-1)?.call ?? call;
  if (spec.does === "sql") {
    const statement = statementOf(api);
    if (!statement) return undefined;
    const label = `${statement.verb.toUpperCase()} ${statement.table}`;
    return { call, end, does: SQL_ACTIONS[statement.verb], label, movesMoney: false, known: { ...known, statement } };
  }
  if (spec.does === "http") {
    if (!spec.http) return undefined;
    const request = requestOf(api, spec.http);
    const [does, route] = [actionOf(api, spec.http, request), routeOf(request)];
    const label = [request.method, /\w/.test(route) ? route : "request"].filter(Boolean).join(" ");
    return {
      call,
      end,
      does,
      label,
      movesMoney: does === "create" && MONEY_URL.test(route),
      known: { ...known, request },
    };
  }
  const does = spec.insertsNew && valuesIn(api, [spec.insertsNew]).some(isNewRecord) ? "create" : spec.does;
  return { call, end, does, label: labelOf(api, spec), movesMoney: spec.consequence === "money", known };
}

/** An object that is written out with no id, as it is or in `repository.create(…)`. */
function isNewRecord(value: Ref): boolean {
  const [origin, ...others] = resolve(value);
  const maker = origin && namesIn(origin.path).at(-1) === "create" ? origin.path.at(-1) : undefined;
  const given = isCallStep(maker) ? argumentsOf(maker.node).at(-1) : undefined;
  const node = given ?? (origin?.kind === "expression" && origin.path.length === 0 ? origin.ref.node : undefined);
  const isOtherField = (entry: Node): boolean =>
    entry.type === "Property" && !UNIQUE_COLUMN.test(keyName(entry) ?? "id");
  return others.length === 0 && node?.type === "ObjectExpression" && node.properties.every(isOtherField);
}

function labelOf(api: ApiCall, spec: CallSpec): string {
  const { call, dotted } = api;
  // In `from("orders").update(…)`, the table says more than `from`.
  const table = /\.(from|collection|table)\.\w+$/.test(dotted)
    ? constantString(valuesIn(api, ["from|collection|table:0"])[0])
    : undefined;
  if (table) return `${table}.${dotted.split(".").at(-1)}`;

  const written = accessPath(calleeOf(call.node))?.names.filter((name) => name !== "this");
  const picked = !written && spec.filter ? constantString(valuesIn(api, spec.resource).at(-1)) : undefined;
  return picked ? `${picked}.${dotted.split(".").at(-1)}` : (written ?? dotted.split(".")).slice(-2).join(".");
}

/** Whether a caller's argument decides what the call is, as with `pool.query(sql)` and `client.send(command)`. */
export function takesItsOperation(call: Ref<CallNode>): boolean {
  const [first] = argumentsOf(call.node);
  const runsAnything = ({ sdks, dotted }: ApiCall): boolean =>
    sdks.some(({ calls = [] }) =>
      calls.some(({ match, does }) =>
        does === "sql" ? match.test(dotted) : dotted.endsWith(".send") && match.source.includes("Command"),
      ),
    );
  return (
    !!first &&
    apiCallsAt(call).some(runsAnything) &&
    resolve(refTo(first, call)).some(({ kind }) => kind === "parameter")
  );
}
