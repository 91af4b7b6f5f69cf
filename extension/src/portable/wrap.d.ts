declare module "oxc-parser/src-js/wrap" {
  export function wrap(result: unknown): import("oxc-parser").ParseResult;
}
