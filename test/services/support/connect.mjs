// Opens a store as a user would, from the built package. A client's errors also reach its callers, so events are ignored.
const ignore = () => {};

export const connect = {
  async files(folder) {
    const { fileStore } = await import("surefoot-runtime/file");
    return { store: fileStore(folder), close: ignore };
  },

  async pg(address, options) {
    const [{ default: pg }, { postgresStore }] = await Promise.all([import("pg"), import("surefoot-runtime/postgres")]);
    const client = new pg.Pool({ max: 4, ...address }).on("error", ignore);
    return { client, store: postgresStore(client, options), close: () => client.end() };
  },

  async redis({ host, port, ...settings }, options) {
    const [{ createClient }, { redisStore }] = await Promise.all([import("redis"), import("surefoot-runtime/redis")]);
    const client = await createClient({ socket: { host, port }, ...settings })
      .on("error", ignore)
      .connect();
    return { client, store: redisStore(client, options), close: () => client.destroy() };
  },

  async ioredis(address, options) {
    const [{ Redis }, { redisStore }] = await Promise.all([import("ioredis"), import("surefoot-runtime/redis")]);
    const client = new Redis(address).on("error", ignore);
    return { client, store: redisStore(client, options), close: () => client.disconnect() };
  },
};
