// Words a phrase as core/message/language.go does. core/message/testdata/cases.json holds both to it.
import { type Phrase, patterns } from "../generated";

export type Language = keyof typeof patterns;

/** {1}, and {1:run|runs}, which agrees with that argument. {run|runs} agrees with the first. */
const slot = /\{(\d)\}|\{(?:(\d):)?([^{}|]*)\|([^{}|]*)\}/g;

/** Fills a pattern's slots. The argument is told whether it opens the pattern. */
export const fill = (pattern: string, argument: (index: number, opens: boolean) => string) =>
  pattern.replace(slot, (_, index?: string, counted = "0", one = "", many = "", at = 0) => {
    if (index) return argument(Number(index), at === 0);
    return argument(Number(counted), false) === "1" ? one : many;
  });

const joins = ["common.sentences", "common.list", "common.clauses", "common.lines"];

const withoutEnd = (text: string, end: string) => (text.endsWith(end) ? text.slice(0, -end.length) : text);

/** A capital goes only to a pattern's own first letter, never to an argument that is someone else's text. */
export function word({ code, args = [] }: Phrase, language: Language, capital = false): string {
  if (!code) return "";
  const argument = (index: number, capital: boolean) => {
    const value = args[index] ?? "";
    return typeof value === "object" ? word(value as Phrase, language, capital) : String(value);
  };
  const table: Record<string, string> = patterns[language];
  const pattern = Object.hasOwn(table, code) ? table[code] : undefined;
  // An unknown code was stored by another version.
  if (pattern === undefined) return `${code} ${word({ code: "common.sentences", args }, language)}`.trim();
  if (code === "common.sentence") return withoutEnd(withoutEnd(argument(0, true), "."), pattern) + pattern;
  if (joins.includes(code)) return args.map((_, index) => argument(index, capital && index === 0)).join(pattern);
  const cased = capital && language === "en" ? pattern.replace(/^./u, (first) => first.toUpperCase()) : pattern;
  return args.length === 0 ? cased : fill(cased, (index, opens) => argument(index, capital && opens));
}
