export const SOURCE_EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];

/** Markup with scripts in it. An import must spell these out. */
export const COMPONENT_EXTENSIONS = [".vue", ".svelte", ".astro"];

export function isComponentFile(path: string): boolean {
  return /\.(?:vue|svelte|astro)$/i.test(path);
}

export function isSourceFile(path: string): boolean {
  return /\.(?:[cm]?[jt]s|[jt]sx)$/i.test(path) || isComponentFile(path);
}

export function isDeclarationFile(path: string): boolean {
  return /\.d\.(?:[cm]?ts|[^./\\]+\.ts)$/i.test(path);
}

export function isInNodeModules(path: string): boolean {
  return /[/\\]node_modules[/\\]/.test(path);
}
