import type { Sdk } from "../types.ts";

const object = { resource: ["0.Bucket", "0.Key"], consequence: "file" } as const;

export const awsS3: Sdk = {
  name: "S3",
  packages: ["@aws-sdk/client-s3"],
  dialect: "s3",
  calls: [
    { ...object, match: /(^|\.)((Get|Head)ObjectCommand|(get|head)Object)$/, does: "read", data: null },
    {
      ...object,
      match: /(^|\.)(PutObjectCommand|putObject)$/,
      does: "replace",
      payload: ["0.Body"],
      precondition: ["0.IfMatch", "0.IfNoneMatch"],
    },
    {
      ...object,
      match: /(^|\.)(DeleteObjectCommand|deleteObject)$/,
      does: "delete",
      payload: [],
      precondition: ["0.IfMatch"],
    },
    {
      match: /(^|\.)(DeleteObjectsCommand|deleteObjects)$/,
      does: "delete",
      consequence: "file",
      payload: [],
      failsIn: ["Errors"],
    },
  ],
};
