// Where the store's own module goes.
import { dirname } from "node:path";
import type { Frame } from "../../analysis/values/frame.ts";
import { pathBelow } from "../../project/paths.ts";
import { holdsWork, packageOf } from "./survey.ts";

const ONE_OFF =
  /(^|\/)(scripts?|migrations?|seeds?|examples?|bench\w*)\/|(^|\/)(migrate|seed|reset|setup|backfill)[^/]*$|\.config\.\w+$/i;

/** A script or an example, which a deployment may leave out. */
export const isLeftOutOfDeploy = (frame: Frame): boolean =>
  ONE_OFF.test(pathBelow(packageOf(frame), frame.file.path) ?? "");

/** The file that a new module goes beside: the tool or job nearest to the top, where no framework takes it for a route. */
export function homeAmong(frames: readonly Frame[]): Frame | undefined {
  const own = frames.filter((frame) => !/\.config\.\w+$/.test(frame.file.path));
  const stepsTo = (frame: Frame): string[] =>
    (pathBelow(packageOf(frame), dirname(frame.file.path)) ?? "").split("/").filter(Boolean);
  const isLoadedByPlace = (frame: Frame): boolean =>
    stepsTo(frame).some((name) => /^(api|pages|routes|functions)$|^[[(]/.test(name));
  // Some projects commit what their build writes, and the next build would wipe the module.
  const isBuilt = (frame: Frame): boolean => /^(dist|build|out)$/.test(stepsTo(frame)[0] ?? "");
  const cost = (frame: Frame): number =>
    (isLeftOutOfDeploy(frame) || isBuilt(frame) ? 10_000 : 0) +
    (isLoadedByPlace(frame) ? 1000 : 0) +
    (holdsWork(frame) ? 0 : 100) +
    stepsTo(frame).length;
  return own.toSorted((a, b) => cost(a) - cost(b))[0];
}
