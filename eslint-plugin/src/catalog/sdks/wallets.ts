import type { Sdk } from "../types.ts";

export const wallets: Sdk = {
  name: "a wallet",
  packages: ["viem", "ethers", "@solana/web3.js"],
  clientNames: /^(wallet(Provider)?|signer)$/i,
  calls: [
    {
      match: /(^|\.)(sendTransaction|sendAndConfirmTransaction|signAndSendTransaction|writeContract|nativeTransfer)$/,
      does: "create",
      consequence: "money",
    },
  ],
};
