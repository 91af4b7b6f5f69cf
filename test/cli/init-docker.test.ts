import assert from "node:assert/strict";
import { join } from "node:path";
import { planImages } from "../../eslint-plugin/src/cli/init-docker.ts";
import { folderWith } from "../project/folder.ts";
import { read } from "./command.ts";

function afterInit(lines, { member = "", newline = "\n", file = "Dockerfile" } = {}) {
  const folder = folderWith({
    "package.json": JSON.stringify(member ? { workspaces: [member] } : {}),
    ...(member && { [`${member}/package.json`]: "{}" }),
    [file]: lines.join(newline),
  });
  const plan = () => planImages([join(folder, member, ".surefoot")]);
  for (const { change } of plan()) change?.make();
  assert.deepEqual(plan(), []);
  return read(folder, file).split(newline);
}

describe("a Dockerfile after surefoot init", () => {
  it("copies the tarballs in each stage that installs from package.json alone", () => {
    const stage = (copy, install, added = []) => ["FROM node", copy, ...added, install, "COPY . ."];
    const [first, second] = ["COPY package*.json ./", 'COPY --chown=node ["package.json", "yarn.lock", "/app/"]'];
    assert.deepEqual(afterInit([...stage(first, "RUN npm ci"), ...stage(second, "RUN yarn --production")]), [
      ...stage(first, "RUN npm ci", ["COPY .surefoot .surefoot"]),
      ...stage(second, "RUN yarn --production", ["COPY --chown=node .surefoot /app/.surefoot"]),
    ]);
  });

  it("copies them too where package.json comes from another stage", () => {
    const lines = ["FROM node", "COPY --from=build --chown=node /app/package.json ./", "RUN npm ci --omit=dev"];
    assert.deepEqual(afterInit(lines), lines.toSpliced(2, 0, "COPY --chown=node .surefoot .surefoot"));
  });

  it("keeps continued lines whole, and its line ends", () => {
    const [copy, install] = [
      ["COPY package.json \\", "  pnpm-lock.yaml ./"],
      ["RUN corepack enable && \\", "  pnpm install"],
    ];
    assert.deepEqual(afterInit([...copy, ...install], { newline: "\r\n" }), [
      ...copy,
      "COPY .surefoot .surefoot",
      ...install,
    ]);
  });

  it("copies those of a workspace's member, from the root", () => {
    const lines = ["COPY package.json .", "COPY apps/web/package.json apps/web/package.json", "RUN npm ci"];
    for (const file of ["Dockerfile", "apps/web/Dockerfile"])
      assert.deepEqual(
        afterInit(lines, { member: "apps/web", file }),
        lines.toSpliced(2, 0, "COPY apps/web/.surefoot apps/web/.surefoot"),
      );
  });

  for (const [name, lines] of Object.entries({
    "copies everything first": ["COPY package.json .", "COPY . .", "RUN npm ci"],
    "installs nothing": ["FROM node", "COPY package.json .", "RUN yarn build", "FROM node", "RUN npm i -g pm2"],
    "takes the tarballs from another stage": [
      "COPY --from=build /app/package.json .",
      "COPY --from=build /app/.surefoot .surefoot",
      "RUN npm ci",
    ],
    "installs what another package needs": ["COPY --from=build /app/node_modules/x/package.json .", "RUN npm i"],
  }))
    it(`is left alone where it ${name}`, () => assert.deepEqual(afterInit(lines), lines));
});
