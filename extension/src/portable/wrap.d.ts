declare module "oxc-parser/src-js/wrap" {
  export function jsonParseAst(json: string): import("oxc-parser").Program;
}
