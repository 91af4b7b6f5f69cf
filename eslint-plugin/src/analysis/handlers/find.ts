import { shared } from "../shared.ts";
import { codeOf } from "../syntax/comments.ts";
import { indexOf } from "../syntax/file-index.ts";
import { isFunction, startOf, type Body, type FunctionNode } from "../syntax/nodes.ts";
import { perFile, remembered, type Frame, type Ref } from "../values/frame.ts";
import { handlersByFlow, registeredElsewhere } from "./by-flow.ts";
import { isCallback } from "./callbacks.ts";
import { handlerRegisteredBy } from "./declared.ts";
import { entryPointsIn } from "./entry-points.ts";
import { standsAlone, type Handler } from "./handler.ts";
import {
  compiledDecoratedTools,
  decoratedTools,
  toolOfBuilder,
  toolOfClass,
  toolOfFactory,
  toolOfFunction,
  toolOfObject,
} from "./home-made.ts";
import { toolRoutesIn } from "./tool-routes.ts";
import {
  handlerByMembers,
  handlerByParameterType,
  handlerOfFile,
  handlerOfSubclass,
  handlersByDecorator,
  handlersByDirective,
  handlersByPath,
} from "./unregistered.ts";

const programOf = (frame: Frame): Ref<Body> => ({ node: frame.file.ast, frame });

const functionsIn = perFile((frame): Ref<FunctionNode>[] =>
  [...indexOf(frame.file).bodies.keys()].filter(isFunction).map((node) => ({ node, frame })),
);

const handlersOfProgram = remembered(({ frame }: Ref): Handler[] => {
  const index = indexOf(frame.file);
  const text = codeOf(frame.file);
  const calls = index.calls.map((node) => ({ node, frame }));
  const classes = index.classes.map((node) => ({ node, frame }));
  const functions = functionsIn(frame);
  const objects = index.objects.map((node) => ({ node, frame }));
  const byFunction = new Map<FunctionNode, Handler>();
  function add<T>(places: readonly T[], find: (place: T) => Handler | Handler[] | undefined): void {
    for (const place of places) {
      const found = find(place);
      if (!found) continue;
      for (const handler of Array.isArray(found) ? found : [found])
        if (!byFunction.has(handler.fn.node)) byFunction.set(handler.fn.node, handler);
    }
  }
  // The surest evidence comes first, and wins.
  add(calls, handlerRegisteredBy);
  add(classes, handlerOfSubclass);
  add(classes, handlersByDecorator);
  add(objects, handlerByMembers);
  add(calls, toolOfFactory);
  add(calls, toolOfBuilder);
  if (/description|schema|definition|tool/i.test(text)) add(objects, toolOfObject);
  add(classes, decoratedTools);
  if (text.includes("__decorate")) add(calls, compiledDecoratedTools);
  add(classes, toolOfClass);
  add(functions, handlerByParameterType);
  add(functions, toolOfFunction);
  add([frame], handlersByDirective);
  add([frame], handlersByPath);
  add([frame], handlerOfFile);
  add([frame], () => toolRoutesIn(frame, functions));
  add([frame], () => entryPointsIn(frame, functions));
  add([frame], handlersByFlow);
  return [...byFunction.values()];
});

/** The handlers that a file declares. */
export const handlersIn = (frame: Frame): Handler[] => handlersOfProgram(programOf(frame));

/** A piece of code that is read on its own. */
export interface Entry {
  readonly body: Ref<Body>;
  readonly handler?: Handler;
}

/** The file's handlers, then its other functions that are not part of another, then its top level. */
export const entriesIn = (frame: Frame): Entry[] => entriesOfProgram(programOf(frame));

const entriesOfProgram = remembered(({ frame }: Ref): Entry[] => {
  const handlers = handlersIn(frame).filter((handler) => standsAlone(handler) || !isCallback(handler.fn));
  const taken = new Set(handlers.map(({ fn }) => fn.node));
  return [
    ...handlers.map((handler) => ({ body: handler.fn, handler })),
    ...functionsIn(frame).flatMap((body) => (taken.has(body.node) || isCallback(body) ? [] : { body })),
    { body: programOf(frame) },
  ];
});

/** See `World`. */
export const isHandler = ({ node, frame }: Ref<FunctionNode>): boolean => handlerStartsIn(frame).has(startOf(node));

const handlerStarts = shared<ReadonlySet<number>>();

const handlerStartsIn = perFile((frame): ReadonlySet<number> => {
  const known = handlerStarts.get(programOf(frame));
  if (known) return known;
  const all = [...handlersIn(frame).filter(standsAlone), ...registeredElsewhere(frame)];
  const starts = all.flatMap(({ fn }) => (fn.frame.file === frame.file ? startOf(fn.node) : []));
  return handlerStarts.set(programOf(frame), new Set(starts));
});
