import ts from "typescript";

/** The type errors in `files`, under the strictest settings that users have. */
export function typeErrors(files, options = {}) {
  const settings = {
    ...{ strict: true, exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true, noEmit: true },
    ...{ module: "nodenext", target: "es2023", lib: ["es2023"], types: ["node"], skipLibCheck: true, ...options },
  };
  const program = ts.createProgram(files, ts.convertCompilerOptionsFromJson(settings, process.cwd()).options);
  return ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), ts.createCompilerHost({}));
}
