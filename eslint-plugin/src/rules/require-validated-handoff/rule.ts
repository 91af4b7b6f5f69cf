import { refuse } from "../../fixes/refusals.ts";
import { splitTextsIn, type SplitText } from "./child-output.ts";
import { trustedReadsIn, type TrustedRead } from "./trusted-reads.ts";
import { placeOf, refTo } from "../../analysis/values/frame.ts";
import { checkShape } from "./check-shape.ts";
import { decodeStream, usesTextDecoder } from "./decode-stream.ts";
import { setAside } from "./set-aside.ts";
import { offer, type Repair } from "../../fixes/fix.ts";
import { chain, link, quoteCode } from "../chain.ts";
import { describeFile } from "../require-atomic-handoff/rule.ts";
import type { Finding, Preset, Rule } from "../rule.ts";

export const requireValidatedHandoff: Rule = {
  name: "require-validated-handoff",
  family: "handoffs",
  level: "warn",
  description: "Require state from another run or process to be decoded whole and checked before use",
  summary: { reports: "Such state trusted, or decoded chunk by chunk", repair: "A shape check, `setEncoding`" },
  messages: {
    trusted:
      "The JSON of {{source}} is used with no check of its shape, so a wrong or missing field fails far from here, or not at all. Check it where it is parsed.",
    emptied:
      "When {{source}} does not parse, this goes on as if it were empty, so the work that it held is lost or done again. Keep a copy of it first, or start afresh only when the file is missing{{more}}.",
    split:
      "Each chunk of {{source}} is decoded on its own, so a character whose bytes arrive in two chunks is spoilt. {{cure}}",
  },
  check(facts, preset) {
    const isWanted = ({ isDoubtful }: { isDoubtful: boolean }): boolean => preset === "strict" || !isDoubtful;
    return [
      ...facts
        .answer(trustedReadsIn)
        .filter(isWanted)
        .map((read) => trusted(read, preset)),
      ...facts.answer(splitTextsIn).filter(isWanted).map(split),
    ];
  },
};

function trusted(read: TrustedRead, preset: Preset): Finding {
  const { parse, source, file, writer } = read;
  const forgiving = read.forgiving ?? read.fallback;
  const place = placeOf(read.at);
  return {
    messageId: forgiving ? "emptied" : "trusted",
    consequence: file && "file",
    data: {
      source: file ? describeFile(file) : "another process",
      more: read.isChecked ? "" : ", and check its shape",
    },
    place,
    related: chain(place, [
      link(source, file ? "The file is read here." : "The process is started here."),
      link(parse, "It is parsed here."),
      forgiving && link(refTo(forgiving, parse), "A damaged file ends up here, like a missing one."),
      writer && link(writer.operation.call, "It is written here."),
    ]),
    repair: () => (parse.frame.file === place.file ? repairRead(read, preset) : refuse("otherFile")),
  };
}

/** To go on is what the code meant to do, so the fix that lets it is preferred. */
function repairRead(read: TrustedRead, preset: Preset): Repair {
  const checked = checkShape(read);
  const isEnough = read.isChecked || (preset !== "strict" && !read.wantsCheck);
  return read.forgiving && isEnough
    ? offer([...setAside(read, read.forgiving).fixes, ...checked.fixes], checked)
    : checked;
}

function split(text: SplitText): Finding {
  const place = placeOf(text.at);
  return {
    messageId: "split",
    data: {
      source: quoteCode(text.stream),
      cure: usesTextDecoder(text) ? "Pass `{ stream: true }`." : 'Call `setEncoding("utf8")` on the stream.',
    },
    place,
    related: chain(place, [
      link(text.stream, "This stream gives bytes, cut at any point."),
      text.parse && link(text.parse, "The spoilt text still parses."),
    ]),
    repair: () => decodeStream(text),
  };
}
