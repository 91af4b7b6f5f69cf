import type { Repair } from "./fix.ts";

/** Why no fix is sound, and then what to do by hand. */
export const REFUSALS = {
  // Any edit
  otherFile: "The repair lies in another file, whose other callers it would change. Make it at the last step.",
  component: "The component has several scripts, or the fix would reach into its markup. Make the change yourself.",
  inHelper: "A helper makes the call, and may serve other callers. Make the change inside it.",
  spread: "The call's arguments are not written out one by one. Write them out.",
  nestedSlot: "The value belongs deep inside the request. Add it there.",
  slotTaken: "The call already passes something in that place. Put the value there yourself.",
  unseenOptions: "The call's options are built where they cannot be read. Add the value where they are built.",
  noParameter: "The function's parameters leave no room for another. Pass the value in yourself.",
  handedOn: "The helper may be used as a callback, which would fill a new parameter. Pass the value in yourself.",
  typedElsewhere: "The helper's type is declared elsewhere. Add a parameter for the key to both.",
  restPattern: "A rest pattern would lose the member that the fix needs. Take that member out first.",
  errorPattern: "The `catch` takes its error apart. Give the error a name.",
  narrowed: "An optional chain in the call would lose its type in a callback. Put its value in a constant.",
  notAsync: "The code is not directly in an async function. Make it so, and await it in each caller.",
  notAwaited: "The call is not awaited where it stands. Await it there.",
  conditional: "The call is part of a condition, a branch or a callback. Give it a statement of its own, in a block.",
  directive: "A `@ts-expect-error` or `@ts-ignore` would no longer stand above its code. Mend that type error first.",
  overlap: "Two steps of the fix would rewrite the same code. Split the statement in two.",
  resultInUse: "The call's result has no variable of its own. Await it into a constant.",
  resultOutOfReach: "The call's result is reassigned, or out of scope where it is needed. Keep it in a constant.",
  noCount: "As it is written, the write does not give the number of records it changed. Ask for that, and test it.",

  // Keys and guards
  inferred: "Nothing is known of how this client fails. Send a key if it takes one, or wrap the call in `guardStep`.",
  noCaller: "Only the caller knows which requests are one. Build the key from the id of the order or the attempt.",
  turns: "Two turns of this loop or callback cannot be told apart, and would get one key. Put the item's id in a key.",
  calledOften: "The helper may be called several times in one run. Give each call a key of its own.",
  rerun: "The job is also run again on purpose under one id, and would then not act. Put the step in a key.",
  lookedUp: "What is sent is looked up by code that may give each user something else. Put the user's id in a key.",
  readAgain: "A value that is sent is read again on each try. Put the id of what it is read from in the key.",
  hiddenState: "Part of what is sent cannot be named at the call. Build a key from the ids that decide it.",
  opaque: "The call takes an object or a stream that cannot be hashed. Build a key from the ids that decide it.",
  noIntent: "Nothing that is sent tells one request from another. Put the id of what is acted on in a key.",
  noFreeText: "No free text can be left out of the key. Choose the ids that it should cover.",
  changingBody: "The request holds a time or a fresh id, so a retry would not match its key. Make that value once.",
  keyInPayload: "The key is part of a value that it would have to cover. Build it apart from that value.",
  waitsForWork: "The code uses the work that it starts, and a retry would meet the failed run. Choose its id yourself.",
  sharedRequest: "The request is built apart from the call that sends it. Add the key where it is built.",
  ownKey: "The helper has its own way to take a key. Pass one in that way.",
  noSlot: "The key is not where the provider reads one. Move it there first.",
  deepHelper: "The effect lies inside a helper that cannot be given a key here. Put a key or a guard at that call.",
  otherWork:
    "The helper does more than this one call, and a guard would skip the rest. Put a key or a guard inside it.",
  injected: "What this call runs is decided elsewhere. Put a key or a guard at the call that acts.",
  sender: "The client may differ by user, so a guard could hand one user another's result. Put the user in `params`.",
  endless: "Only a success ends this loop, so behind a guard it would never end. Limit the tries first.",
  awaitsInside: "An argument is awaited, and its failure would count as the effect's. Await it into a constant first.",
  liveResult:
    "The code uses the result as more than data, which a guard cannot store. Guard the call, and return data.",
  liveResponse: "A guard cannot store this client's response. Guard the call, and return only the data that you need.",
  failsInBody: "A refusal shows only in the body, so a guard would store it as done. Throw for it inside a guard.",
  sharedKey: "The key is made where other calls share it. Make one at each call, from what that call sends.",
  unknownRequest: "The request that takes this key cannot be traced. Derive the key from what it sends.",
  unstablePart: "A value that would go into the key differs on a retry. Make the key from ids that a retry keeps.",
  nothingToAdd: "The key already holds all that can be named here. Add an id that tells the two actions apart.",
  narrowType: "The key's variable has a type that takes no plain string. Widen it to `string`.",
  keyIsId: "The random value is also passed on, as an id perhaps. Keep it for that, and send a key of its own.",
  defaultKey: "The random key is a parameter's default that cannot be moved. Have each caller pass a key.",
  schemaDefault: "The schema makes the key, and may serve other tools. Take the key out of it, and derive one here.",
  modelsKey: "The whole input is sent, with the model's key in it. Take the key out of the schema, and derive one.",
  unsoundKey: "Once it took effect, this key might not hold on a retry. Send a stable key, with a stable request.",
  keyPlace:
    "The key may have another value at the call, or is used where it stands. Put it in a constant, and send that.",
  ownGuard: "Only you know what a retry keeps. Give the guard such an id in place of this value.",

  // Scopes and stores
  noScope:
    'Only you know which ids a retry keeps. Start the work in `withIntentScope(userId + ":" + messageId, () => …)`.',
  noTurnId: "An MCP call has no id that a retry keeps. Take one as an input, and pass it as `scope`.",
  wrappedTask: "The task is wrapped once, for all callers. Pass it the scope as an argument, and give that as `scope`.",
  noStore:
    "The program has no store for its records. Run `surefoot init`, which adds `configure({ store })`, and then fix again.",

  // Workflows
  noAdapter:
    'No adapter knows what runs this. Start the work in `guardJob([queueName, id], () => …)`, with ids that a retry keeps, and wrap each effect in `guardStep({ action: "…" }, (key) => …)`.',
  noToolSet:
    'What runs this tool is out of sight. Give a framework `guardTools(tools, { owner: [userId, chatId], turn: messageId })`, or run each call of your own loop in `guardToolCall({ turn, tool, input }, …)`. Wrap each effect in `guardStep({ action: "…" }, (key) => …)`.',
  denoFunction:
    "This function is deployed by itself, on Deno. Put a copy of surefoot-runtime into its folder, name that in its `deno.json`, and give it a store of its own.",
  ownLoop:
    "The loop's call of the tool cannot be taken apart. Add `const turn = newTurn()` before the loop, and run the tool in `guardToolCall({ turn, tool: name, input }, (input) => …)`.",
  toolsByFunction: "A function gives the tools. Have it return `guardTools(tools)`, and run this fix again.",
  retriedTurn: "The turn is retried, and no id shows that its attempts are one. Put `withTurn` around the retry.",
  retriesList: "Move the retry into the loop, as in `items.map((item) => retry(() => send(item)))`.",
  loggedAgain: "A `catch` around it would only log the throw. Throw here, and throw again there.",
  noTurn:
    "No ids that a resend keeps are at hand. Pass them here, and start the turn in `withTurn({ owner: [userId, chatId], turn: messageId }, () => …)`.",
  storeElsewhere:
    "The store is chosen in a file that this one cannot import. Move `configure({ store })` to a module of its own.",
  ownSlot:
    'This API takes a key, which a fix cannot write. Send the one of `guardStep({ action: "…", keyed: true }, (key) => …)`, under `guardTools` or `guardJob`.',
  guessedEffect:
    'Only the tool\'s name says that this call is its effect. Wrap the call that acts in `guardStep({ action: "…" }, () => …)`, under `guardTools`.',
  alsoReads:
    "The same call also serves the tool's reads, which a step would answer from its record. Give the actions that change something a call of their own.",
  freshValue:
    "The call gets a new value that other code uses too, and a retry would make another. Derive it from `stepKey()` inside a step, and return it from there.",
  hidesFailure:
    "A helper hides how the request failed, so a refusal cannot be told from a doubt. Have it `throw Object.assign(new Error(…), { status: response.status })`.",

  // Retries and replays
  clientRetries: "The client retries by itself, where no guard sees it. Turn its retries off for this call.",
  sharedRetry: "The retry is in a helper that other calls share. Give this call a retry of its own.",
  unclearErrors: "The errors here do not prove that nothing was applied. Retry only on those that you know do.",
  ownLastError: "The retry ends in an error of its own class. Throw that one at once, unless `isRefusal(error)`.",
  givesUpQuietly: "The retry gives up without a throw. Give up in that way at once, unless `isRefusal(error)`.",
  noFilter: "The retry has no place for a test of the error. Throw before it, unless `isRefusal(error)`.",
  pauseInUse: "The pause is not a statement of the handler itself. Return from the handler when it suspends.",
  stepResult: "The effect cannot move into a step as it is. Write the step, and return what you need as JSON.",

  // Decisions
  afterEffect: "Something has already happened by this write, so a refusal would come too late. Check before that.",
  stopsRequest:
    "A refusal would stop the request's other work. Add \"is still empty\" to the write's filter, and go on either way.",
  inTransaction: "A lock inside a transaction may deadlock. Lock the row there, with `FOR UPDATE`.",
  lockAroundWait:
    "The lock would be held while a helper or an argument waits. Guard the write itself, with its `lock`.",
  lockOnFile: "A lock would not bind the file's other writers. Send all writes through one queue or lock.",
  lockName: "The record's address cannot be made into a lock's name. Add `guardDecision` with a `lock` of your own.",
  editedByPeople: "People edit this record too, and take no lock. Send only the fields that you mean to change.",
  freshVersion: "The write already has a version, from the wrong read. Pass that of the first read.",
  noPrecondition: "This write takes no condition that is known here. Make it conditional on what was read.",
  noToken: "The read gives no version that covers what is decided. Read one, and pass it to the write.",
  joined: "The read joins or renames columns. Read the record's version, and test it in the write.",
  notAColumn: "The decision uses more than plain columns of the record. Give it a version, and test that in the write.",
  inexactColumn: "A time or JSON may not equal what was read. Give the record a version, and test that in the write.",
  ownWrite: "An earlier write or turn of this code would count as a change. Read again for each write.",
  otherRecords: "The decision rests on other records too. Read them again under a lock, in the write's transaction.",
  complexSql: "The statement is more than a plain `UPDATE … WHERE`. Add what was read to its `WHERE`.",
  sqlValues: "The statement's values are not listed at the call. Add what was read to its `WHERE`.",
  sqlName: "A column's name may be spelled otherwise in SQL. Add what was read to the `WHERE`.",
  complexFilter: "The write's filter cannot be extended as it is written. Add what was read to it.",
  readInPlace: "The read is not awaited first in a statement that the write can see. Give it a constant of its own.",
  readElsewhere: "The read uses values that are not at hand at the write. Pass its version along, and compare there.",
  noSecondRead: "The read cannot be made again at the write with the same meaning. Pass its version to the write.",
  unsteadyRead: "A second read may differ although nothing changed. Compare a version, or the fields that matter.",
  observed: "The read is already observed in another way. Widen that observation.",
  toolInBranches: "The write is in a loop, a helper or a shared handler. Have its tool take the version as an input.",
  inputSchema: "The tool's schema is shared, or is no zod object in this file. Add the version to it as an input.",
  inputPassedOn: "The tool passes its whole input on, and a new field would go with it. Take the input apart first.",
  jobElsewhere: "The job's handler is not in this file. Send `saveDecision(…)` along, and restore it there.",
  jobData: "The job's data has a declared type, or is built elsewhere. Add `saveDecision(…)` to it.",
  noCounter: "The count cannot be taken first as it is written. Increment it first, and test the new total.",
  noPause: "Nothing but the store lies between the test and the write. Make the test part of the write.",
  claimFirst: "Other work rests on the test. Claim the record before that work, by a write that only one run wins.",
  fromOldValue:
    "The write is worked out from the value that was tested. Make it relative, with the test in its filter.",
  complexTest: "The test cannot be made again at the write. Make it part of the write, or hold a lock across both.",
  pauseInHelper:
    "The helper both waits and writes. Pass it what was read, and check that there, just before the write.",
  ownStore:
    "Only you know what this store can do in one step. Give it a conditional write, or hold a lock over both calls.",
  inMemory: "The state is in memory. Set it before the first `await`, or keep the promise of the work there.",

  // Results
  answerIsRead: "Other code reads this answer, and would not understand a new one. Change both together.",
  fixedForm: "The tool declares the form of its answer. Add the outcome to that schema first.",
  returnType: "The function's return type has no room for the outcome. Widen it.",
  sharedAnswer: "Other answers come through the same code. Give this one a `return` of its own.",
  mixedForms: "The tool's other answers are prose, or differ in form. Give them all one shape.",
  textOnly: "The answer is not known to take anything but a sentence. Return the outcome as JSON text.",
  ownFields: "The answer has fields of its own that the result could contradict. Add the outcome beside them.",
  answerForm: "The answer is not written out in a plain `return`. Add the outcome where it is built.",
  answerWorks: "Building the old answer calls other code, which would be lost. Move that call before the `return`.",
  assumed: "Only its name says that this call changes something. Return what its result says.",
  saysLess: "The sentence does not plainly say that the change was made. Return the outcome that it means.",
  notDoneYet: "The work is only queued, or may be rolled back. Return that, with its id.",
  notAlways: "Some ways to this answer make no change. Return the outcome from each branch.",
  helperHides: "A helper may skip the change, or hide its failure. Have it return the outcome.",
  caught: "A `catch` lets a failure reach this answer. Return from that `catch` first.",
  severalExits: "Several answers need the result of one write. Keep it in a constant.",
  unclearCount: "The answer holds a count, which may mean that nothing changed. Return it as `changed`.",
  decidesItself: "The write may do nothing or something else, by its own options. Return what its result says.",
  picksStatus: "The code treats some statuses in its own way. Return the outcome for each.",
  unchecked: "Nothing here proves that the write worked. Check its result first.",
  noDelta: "Nothing that the model may see says what changed. Return the record's id and the changed fields.",
  warning: "The answer warns, so the action may have been carried out. Return its outcome beside the warning.",
  throwEndsRun: "Here a throw ends the whole run. Return the failure as data.",
  throwAfterEffect:
    "Something has already happened by this call, and a throw would have a retry repeat it. Guard that first, or put the failure in the answer.",
  passedByName:
    "A helper on the way is passed by name. Call it in a callback, as in `map((item) => send(item))`, and fix again.",
  othersGotIt:
    "The other recipients got the mail, and a throw would have a retry send it to them again. Put `rejected` in the answer.",
  endsProcess: "A caller catches nothing, so a throw would end the process. Catch it there, and then check the result.",
  sharedCatch:
    "Other callers may count on the helper never throwing. Have it return whether it worked, and check that here.",
  sharedThrow:
    "A throw in the helper would reach a caller that has already acted, or that does not wait. Have it return the failure.",
  deletesNext: "The code goes on to delete, and a throw would stop other work. Skip the delete when `error` is set.",
  skipsCleanUp: "A throw here would skip the clean-up below it. Move that into a `finally`, and then throw.",
  throwIsRetried: "A throw here would have the code send it again. Return the failure, or give the call a key first.",
  ownCatch: "The tool's own `catch` would get the throw. Move the answer out of the `try`, and throw it.",
  interrupt: "The `catch` also gets a pause for a person. Throw that again first.",
  complexLog: "The failure is not tested by a plain `if`. Throw where it is logged.",
  sharedRefusal:
    "Other callers of this helper read the error from its result, and a throw would hide that. Test the result here.",
  ownFailure: "This API tells of a failure in its own way. Test for that, and throw.",
  resultBlock: "The block may also carry successes. Set its error flag on the way from the `catch`.",
  catchCallback: "What the `.catch(…)` gives may be in use. Throw the error again inside it.",

  relayedFlag: "Only the tools know where they put their flag. Pass it on with the content.",
  missingResult: "What the model may be told of the error is not known. Give the failed call a result that says so.",
  killedCommand: "What a caller should get for a killed command is not known. Read the signal, and report a failure.",
  emptyArguments: "The model must be told. Skip the tool, and give the parse error as the call's result.",

  // Actions
  wholeTurn: "Only the model's own request is safe to send again. Use the SDK's retries, or a scope and `guardTools`.",
  toolBatch:
    "What the model may be told of an error is not known. Catch it for each call, and make it that call's result.",
  caughtSignal: "Each framework tells its pauses in its own way. Pause before the `try`, or throw that error again.",
  earlyMark: "A second run may repeat what the first did. Key the work, and mark the event only once it is done.",
  strandedWork:
    "A retry that got past the claim might repeat other work. Undo the claim in a `catch`, where the failure is a refusal.",
  takesCallback: "Not every client gives a promise without its callback. Use the form that does, and await it.",
  mayHang:
    "The work may be meant to go on, or may need what its caller holds. Hand it to a queue, and record its failure.",
  neverRuns: "Awaiting the query would not run it. End it with `.execute()`, and await that.",
  promiseInUse: "The promise is not a statement of its own. Await it where it ends up.",
  hiddenError: "Without its `.catch(…)`, the error's text could reach the model. Await it, and answer with a failure.",
  loopForm: "The callback cannot become a loop's body as it is written. Write a `for…of` that awaits each item.",
  listOfWork: "No one place comes after all that is added to the list. Await `Promise.all` of it before each exit.",
  eachResult: "These calls return their failures. Await `Promise.all` of the list, and check each result.",
  retriedAnyway: "Outside a tool, no answer can say that the outcome is unknown. Give the write a key or a guard.",
  noSignal: "The deadline cannot be handed to the write. Pass it an `AbortSignal`.",
  timeoutAnswer: "The answer to a timeout cannot be told from the others. Return `unknown(…)` for it.",

  // Handoffs
  writeOptions:
    "The write has options, a callback or a folder to make. Use `writeFileAtomic`, and do the rest yourself.",
  notAPath: "The target may be a handle, which cannot be renamed. Call `writeFileAtomic` with the path.",
  fileHeld: "The program watches the file or holds it open, and would miss a rename. Watch its folder, or reopen it.",
  notText: "The data may be a stream or a list. Pass text or bytes to `writeFileAtomic`.",
  ownRename: "The rename is more than the next statement, in one folder. Give the temporary file a unique name.",
  swallowed: "A `catch` would swallow the new error, and the data would vanish unseen. Let it throw first.",
  broadCatch:
    "The `catch` covers more than this read. Give the read its own, which throws unless the code is `ENOENT`.",
  noShape: "The code states no shape that can be tested. Parse the data with a schema.",
  fallback: "A default stands in for what cannot be read. Parse with a schema, and fall back only for a missing file.",
  otherReaders: "Other code reads the stream, and would get text too. Decode the chunks with a `StringDecoder`.",
  sharedListener: "The listener serves several streams. Call `setEncoding` on each of them.",
  needsBytes: "The chunks are also used as bytes. Decode them with a `StringDecoder`.",
  ownDecoder:
    "The decoder is shared, or made anew for each chunk. Make one for this stream, and pass `{ stream: true }`.",
  splitLine:
    "A line that spans two chunks would still be lost. Keep the unfinished one for the next chunk, and decode with `{ stream: true }`.",
  streamPlace: "There is no place before the listener to name the stream. Call `setEncoding` where it is made.",
} as const;

export type Refusal = keyof typeof REFUSALS;

export const refuse = (reason: Refusal): Repair => ({ fixes: [], refused: REFUSALS[reason] });
