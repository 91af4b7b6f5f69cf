import { awsDynamodb } from "./sdks/aws-dynamodb.ts";
import { awsS3 } from "./sdks/aws-s3.ts";
import { azureDevops } from "./sdks/azure-devops.ts";
import { convex } from "./sdks/convex.ts";
import { drizzle } from "./sdks/drizzle.ts";
import { firestore } from "./sdks/firestore.ts";
import { googleStorage } from "./sdks/google-storage.ts";
import { googleWorkspace } from "./sdks/google-workspace.ts";
import { knex } from "./sdks/knex.ts";
import { kysely } from "./sdks/kysely.ts";
import { mikroOrm } from "./sdks/mikro-orm.ts";
import { mongodb } from "./sdks/mongodb.ts";
import { octokit } from "./sdks/octokit.ts";
import { pg } from "./sdks/pg.ts";
import { prisma } from "./sdks/prisma.ts";
import { ioredis, redis } from "./sdks/redis.ts";
import { RUNTIME_STORES } from "./sdks/runtimes.ts";
import { sequelize } from "./sdks/sequelize.ts";
import { d1, mysql, postgresJs, sql, sqlite } from "./sdks/sql.ts";
import { supabase } from "./sdks/supabase.ts";
import { typeorm } from "./sdks/typeorm.ts";
import { vercelBlob } from "./sdks/vercel-blob.ts";
import type { Sdk } from "./types.ts";

/** Databases, object stores and document services. Plain SQL is last, as it fits any client. */
export const STORES: readonly Sdk[] = [
  awsDynamodb,
  awsS3,
  azureDevops,
  convex,
  d1,
  drizzle,
  firestore,
  googleStorage,
  googleWorkspace,
  knex,
  kysely,
  mongodb,
  mysql,
  octokit,
  pg,
  postgresJs,
  prisma,
  redis,
  ioredis,
  sequelize,
  sqlite,
  supabase,
  typeorm,
  mikroOrm,
  vercelBlob,
  ...RUNTIME_STORES,
  sql,
];
