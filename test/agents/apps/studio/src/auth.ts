import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthTokenVerifier } from "@modelcontextprotocol/sdk/server/auth/provider.js";
import type { AuthInfo } from "@modelcontextprotocol/sdk/server/auth/types.js";
import { pool, type Member } from "./db.js";

export const verifier: OAuthTokenVerifier = {
  async verifyAccessToken(token) {
    const { rows } = await pool.query("select * from access_tokens where token = $1", [token]);
    if (rows.length === 0) throw new InvalidTokenError("Unknown token");
    return {
      token,
      clientId: rows[0].client_id,
      scopes: [],
      expiresAt: rows[0].expires_at.getTime() / 1000,
      extra: { memberId: rows[0].member_id },
    };
  },
};

export async function currentMember(authInfo: AuthInfo | undefined): Promise<Member> {
  const { rows } = await pool.query<Member>("select * from members where id = $1", [authInfo?.extra?.memberId]);
  if (!rows[0]) throw new Error("Not signed in");
  return rows[0];
}
