import { DynamoDBDocumentClient, GetCommand, UpdateCommand } from "@aws-sdk/lib-dynamodb";
import { FastMCP, UserError } from "fastmcp";
import { z } from "zod";

declare const table: DynamoDBDocumentClient;
export const server = new FastMCP({ name: "vouchers", version: "1.0.0" });

server.addTool({
  name: "redeem_voucher",
  description: "Use a single-use voucher on an order",
  parameters: z.object({ code: z.string(), order: z.string() }),
  execute: async ({ code, order }) => {
    const row = { TableName: "vouchers", Key: { code } };
    const { Item } = await table.send(new GetCommand(row));
    if (!Item || Item.usedBy) throw new UserError("That voucher cannot be used.");
    const use = { ...row, UpdateExpression: "SET usedBy = :order", ExpressionAttributeValues: { ":order": order } };
    await table.send(new UpdateCommand({ ...use, ConditionExpression: "attribute_exists(code) AND attribute_not_exists(usedBy)" }));
    return JSON.stringify({ ok: true, delta: { usedBy: { from: null, to: order } } });
  },
});
