import type { Sdk } from "../types.ts";

import { payment } from "../shapes.ts";

export const wallets: Sdk = {
  name: "a wallet",
  packages: ["viem", "ethers", "@solana/web3.js", "@solana/spl-token"],
  clientNames: /^(wallet(Provider)?|signer)$/i,
  calls: [
    // A signed transaction is applied once, and an approval sets a limit.
    {
      ...payment,
      match: /(^|\.)(sendRawTransaction|sendAndConfirmRawTransaction|broadcastTransaction)$/,
      isRepeatable: true,
    },
    { ...payment, match: /(^|\.)writeContract$/, when: ["0.functionName", /^approve$/], isRepeatable: true },
    {
      ...payment,
      match: /(^|\.)((send|sendAndConfirm|signAndSend)Transaction|writeContract|sendCalls|nativeTransfer)$/,
    },
    { ...payment, match: /Contract(\.connect)?\.(transfer|(safeT|t)ransferFrom)$|^(transfer(Checked)?|mintTo)$/ },
    // These resolve when the transaction has reverted, too.
    { match: /(^|\.)waitForTransactionReceipt$/, does: "wait", failsIn: ["status"] },
    { match: /Connection\.confirmTransaction$/, does: "wait", failsIn: ["err"] },
  ],
};
