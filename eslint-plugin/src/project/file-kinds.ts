export const SOURCE_EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];

export function isSourceFile(path: string): boolean {
  return /\.(?:[cm]?[jt]s|[jt]sx)$/i.test(path);
}

export function isDeclarationFile(path: string): boolean {
  return /\.d\.(?:[cm]?ts|[^./\\]+\.ts)$/i.test(path);
}

export function isInNodeModules(path: string): boolean {
  return /[/\\]node_modules[/\\]/.test(path);
}
