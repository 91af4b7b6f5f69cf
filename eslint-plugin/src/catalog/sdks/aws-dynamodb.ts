import type { Sdk } from "../types.ts";

const table = { resource: ["0.TableName"], filter: ["0.Key"] };
const item = { ...table, precondition: ["0.ConditionExpression"] };

export const awsDynamodb: Sdk = {
  name: "DynamoDB",
  packages: ["@aws-sdk/client-dynamodb", "@aws-sdk/lib-dynamodb"],
  dialect: "dynamodb",
  calls: [
    { ...table, match: /(^|\.)(Get(Item)?Command|getItem|get)$/, does: "read", data: "Item" },
    {
      ...table,
      match: /(^|\.)((Query|Scan)Command|query|scan)$/,
      does: "read",
      filter: ["0.ExpressionAttributeValues"],
      data: "Items",
    },
    { ...item, match: /(^|\.)(Put(Item)?Command|putItem|put)$/, does: "replace", payload: ["0.Item"] },
    {
      ...item,
      match: /(^|\.)(Update(Item)?Command|updateItem|update)$/,
      does: "update",
      payload: ["0.ExpressionAttributeValues"],
    },
    { ...item, match: /(^|\.)(Delete(Item)?Command|deleteItem|delete)$/, does: "delete", payload: [] },
    {
      match: /(^|\.)[bB]atchWrite(Item)?(Command)?$/,
      does: "replace",
      payload: ["0.RequestItems"],
      failsIn: ["UnprocessedItems"],
    },
    {
      match: /(^|\.)([tT]ransactWrite(Items)?|[eE]xecuteTransaction)(Command)?$/,
      does: "create",
      key: { at: ["0.ClientRequestToken"], maxLength: 36, wanted: "strict", comparesBody: true },
    },
  ],
};
