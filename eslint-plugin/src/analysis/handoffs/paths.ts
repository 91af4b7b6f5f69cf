import { wordsIn } from "../../catalog/conventions.ts";
import { accessPath, argumentsOf, calleeName, endOf, isCall, startOf, unwrap } from "../syntax/nodes.ts";
import { refTo, sourceOf, type Ref } from "../values/frame.ts";
import { isCallStep, namesIn, stopsOn, type Origin } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";
import { piecesOfOrigin } from "../values/text.ts";

/** As much as the code says about a file's path. */
export interface FilePath {
  /** The path, with `*` for each part that is not known and `?` for each that is new every time. */
  readonly text: string;
  /** The last part of `text`. */
  readonly name: string;
  /** Whether the name is spelled out, or is a constant or a setting that every run shares. */
  readonly isFixed: boolean;
  /** The words of the file's name, and of the variables and functions that stand for the whole path. */
  readonly nameWords: string;
  /** The words of its folders, and of the variables that stand for them. */
  readonly folderWords: string;
}

const MAX_DEPTH = 6;
const NEW_EACH_TIME = /random|uuid|nanoid|ulid|Date\b|\bnow\b|timestamp|\bpid\b|mkdtemp|hrtime|threadId|\+\+|unique/i;

export function pathOf(ref: Ref): FilePath {
  const [outer, inner]: [string[], string[]] = [[], []];
  const text = spell(ref, 0, outer, inner).replaceAll("\\", "/");
  const cut = text.lastIndexOf("/") + 1;
  const words = (parts: readonly string[]): string => wordsIn(parts.join(" ")).join(" ");
  const name = text.slice(cut);
  const isFixed = /^[^*?]+$/.test(name) || (text === "*" && outer.some((one) => /^[A-Z][A-Z\d_]+$/.test(one)));
  return {
    text,
    name,
    isFixed,
    nameWords: words([name, ...outer]),
    folderWords: words([text.slice(0, cut), ...inner]),
  };
}

function spell(ref: Ref, depth: number, names: string[], innerNames: string[]): string {
  const origins = resolve(ref).filter(isPresent);
  names.push(...origins.flatMap(namesOnTheWay));
  const part = (piece: Ref): string => spell(piece, depth + 1, innerNames, innerNames);
  const spellings = (depth < MAX_DEPTH ? origins.slice(0, 3) : []).map((origin) => {
    const call = origin.path.at(-1);
    if (origin.kind === "package" && /^(path|pathe|upath|url)$/.test(origin.name) && isCallStep(call)) {
      const parts = argumentsOf(call.node).map((node) => part(refTo(node, call)));
      return /^(join|resolve|normalize|fileURLToPath)$/.test(namesIn(origin.path).at(-1) ?? "") ? parts.join("/") : "*";
    }
    const pieces = piecesOfOrigin(origin);
    const isSelf = pieces?.length === 1 && typeof pieces[0] !== "string" && pieces[0]?.node === ref.node;
    if (pieces && !isSelf) return pieces.map((piece) => (typeof piece === "string" ? piece : part(piece))).join("");
    return stopsOn(origin.trail).some((stop) => stop.whole && isMadeAnew(stop.ref)) ? "?" : "*";
  });
  // Of `process.env.STATE_FILE ?? "state.json"`, the default says what kind of file it is.
  return spellings.find((spelling) => spelling !== "*") ?? "*";
}

const isPresent = (origin: Origin): boolean =>
  origin.kind !== "absent" && !(origin.kind === "expression" && sourceOf(origin.ref) === "null");

const isMadeAnew = (ref: Ref): boolean =>
  endOf(ref.node) - startOf(ref.node) < 200 && NEW_EACH_TIME.test(sourceOf(ref));

function namesOnTheWay({ trail }: Origin): string[] {
  return stopsOn(trail).flatMap(({ ref, whole }) => {
    const node = unwrap(ref.node);
    const name = isCall(node) ? calleeName(node) : accessPath(node)?.names.at(-1);
    return whole && name !== undefined ? name : [];
  });
}
