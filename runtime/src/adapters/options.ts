import { check, checkOptionNames } from "../core/arguments.ts";
import { checkStore, type Store } from "../stores/store.ts";
import { idsText, type TurnIds } from "../workflows/turn.ts";

export interface GuardToolsOptions {
  /** The names of the tools to guard. Default: all. */
  only?: readonly string[] | undefined;
  /** The tools that are one effect each, because their code has no steps, as with a third party's. `true`: all. */
  acts?: true | readonly string[] | undefined;
  /** In place of `withTurn`, for a set that is made for one owner. A function is asked at each call. */
  turn?: TurnIds["turn"] | (() => TurnIds["turn"]);
  /** Whose the set is. For an MCP server: what tells users apart, beside their requests' credentials. */
  owner?: TurnIds["owner"];
  /** Default: that of the turn, else that of `configure`. */
  store?: Store | undefined;
}

export const isGuarded = (name: string, { only }: GuardToolsOptions): boolean => only?.includes(name) ?? true;

export function checkOptions(options: GuardToolsOptions): void {
  checkOptionNames("The second argument of guardTools", options, ["only", "acts", "turn", "owner", "store"]);
  const { only, acts, owner, store } = options;
  const areNames = (names: unknown): boolean => Array.isArray(names) && names.every((name) => typeof name === "string");
  check(only === undefined || areNames(only), "only", "a list of names", only);
  check(acts === undefined || acts === true || areNames(acts), "acts", "true or a list of names", acts);
  idsText("owner", owner);
  if (store !== undefined) checkStore(store);
}
