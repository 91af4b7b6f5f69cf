import { MessageType, ShowMessageNotification, ShowMessageRequest, type Connection } from "vscode-languageserver";
import { withoutLinks, withQuotes } from "./markdown.ts";
import { ASK, type Question } from "./protocol.ts";

interface Editor {
  readonly connection: Connection;
  readonly isSurefootExtension: boolean;
}

/** Shows a message and waits for nothing. */
export function tell({ connection, isSurefootExtension }: Editor, level: "Info" | "Warning", text: string): void {
  const type: MessageType = level === "Info" ? MessageType.Info : MessageType.Warning;
  if (!isSurefootExtension)
    return void connection.sendNotification(ShowMessageNotification.type, { type, message: withoutLinks(text) });
  // VS Code cuts a message without a button to one line. Other editors would stop to ask for the button.
  const params = { type, message: withoutLinks(withQuotes(text)), actions: [{ title: "OK" }] };
  connection.sendRequest(ShowMessageRequest.type, params).catch(() => undefined);
}

/** Gives the choice, or nothing if the question is dismissed. */
export async function ask(
  { connection, isSurefootExtension }: Editor,
  question: Question,
): Promise<string | undefined> {
  if (isSurefootExtension) return (await connection.sendRequest<string | null>(ASK, question)) ?? undefined;
  const { message, detail, choices } = question;
  const text = [message, ...detail.split("\n")].map(withoutLinks).join("\n");
  return (await connection.window.showWarningMessage(text, ...choices.map((title) => ({ title }))))?.title;
}
