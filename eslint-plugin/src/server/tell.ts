import { MessageType, ShowMessageNotification, ShowMessageRequest, type Connection } from "vscode-languageserver";
import { withoutLinks } from "./markdown.ts";

/** Shows a message and waits for nothing. VS Code cuts one without a `button` to a line. */
export function tell(connection: Connection, level: "Info" | "Warning", text: string, button?: string): void {
  const type: MessageType = level === "Info" ? MessageType.Info : MessageType.Warning;
  const params = { type, message: withoutLinks(text) };
  if (!button) return void connection.sendNotification(ShowMessageNotification.type, params);
  // The answer does not matter, so neither does a refusal.
  connection.sendRequest(ShowMessageRequest.type, { ...params, actions: [{ title: button }] }).catch(() => undefined);
}
