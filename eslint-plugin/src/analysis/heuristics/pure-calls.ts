// Calls whose result follows from what they are given. A method is known only by its name.

/** A global that looks nothing up, but for the clocks and random values in the catalog: `JSON`, `btoa`, but not `fetch`. */
export const PURE_GLOBAL =
  /^(String|Number|BigInt|Boolean|Math|JSON|Buffer|Array|Object|Date|URL\w*|FormData|Headers|Map|Set|Text(En|De)coder|btoa|atob|parse(Int|Float)|(en|de)codeURI\w*|structuredClone)$/;

/** A global whose result differs when its argument does: `String`, `crypto`, but not `Boolean`. */
export const KEEPS_DIFFERENCE =
  /^(String|Number|BigInt|Math|JSON|Buffer|btoa|encodeURIComponent|Array|Date|TextEncoder|Uint8Array|crypto)$/;

/** A function that only spells a value out: `String`, `JSON.stringify`, but not `Date`. */
export const PURE_FUNCTION = /^(String|Number|encodeURIComponent|JSON\.stringify)$/;

/** A method of data: `toFixed`, `map`, `find`, but not `fetchAll`. */
export const PURE_METHOD =
  /^(to[A-Z]\w*|trim\w*|slice|map|flatMap|filter|reduce|join|concat|replace\w*|split|substring|pad\w+|normalize|at|find|get|sort|includes)$/;

/** A call that converts a text or a number, and is safe to make twice: `trim`, `round`, but not `sort`. */
export const CONVERTS =
  /^(to(Upper|Lower)Case|toFixed|toString|trim\w*|slice|join|replace(All)?|pad\w+|round|floor|ceil|abs|min|max|Number|String|Boolean)$/;

/** What gives an array, and not a Map: `filter`, `findMany`, `rows`, but not `get`. */
export const GIVES_ARRAY = /^(map|filter|flatMap|slice|split|concat|sort|keys|values|entries|findMany|rows)$/;
