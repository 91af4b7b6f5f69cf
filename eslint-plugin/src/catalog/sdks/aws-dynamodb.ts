import type { Sdk } from "../types.ts";

const item = { resource: ["0.TableName"], filter: ["0.Key"], precondition: ["0.ConditionExpression"] };

export const awsDynamodb: Sdk = {
  name: "DynamoDB",
  packages: ["@aws-sdk/client-dynamodb", "@aws-sdk/lib-dynamodb"],
  calls: [
    {
      resource: item.resource,
      filter: item.filter,
      match: /(^|\.)(Get(Item)?Command|getItem|get)$/,
      does: "read",
      data: "Item",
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
      match: /(^|\.)([tT]ransactWrite(Items)?|[eE]xecuteTransaction)(Command)?$/,
      does: "create",
      key: { at: ["0.ClientRequestToken"], maxLength: 36 },
    },
  ],
};
